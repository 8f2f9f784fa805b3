uniform sampler2DArray atlas;
uniform vec4 ghost_tint;  // w: opacity
uniform vec4 ghost_mix;   // x: how much of the tint to use

in vec3 texel_place;
flat in vec4 paint;
flat in float shade;
out vec4 color;

void main() {
    vec3 albedo = mix(texture(atlas, texel_place).rgb, paint.rgb, paint.a);
    color = vec4(mix(albedo, ghost_tint.rgb, ghost_mix.x) * shade, ghost_tint.w);
}
