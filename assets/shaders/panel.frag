// A plain rounded rectangle. It needs no texture, which matters on software OpenGL.
uniform vec4 p3d_ColorScale;
uniform vec4 rounding;  // width, height and corner radius in pixels

in vec2 uv;
out vec4 color;

void main() {
    vec2 past = abs(uv - 0.5) * rounding.xy - rounding.xy / 2.0 + rounding.z;
    float inside = clamp(rounding.z + 0.5 - length(max(past, 0.0)), 0.0, 1.0);
    color = vec4(p3d_ColorScale.rgb, p3d_ColorScale.a * inside);
}
