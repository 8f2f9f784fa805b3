in vec4 texel_place;  // xy: within a puff of dust; w: its opacity
in vec3 tint;
out vec4 color;

void main() {
    float inside = max(1.0 - dot(texel_place.xy, texel_place.xy), 0.0);
    color = vec4(tint, texel_place.w * inside * inside);
}
