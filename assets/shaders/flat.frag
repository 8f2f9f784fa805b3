uniform sampler2D p3d_Texture0;
uniform vec4 p3d_TexAlphaOnly;
uniform vec4 p3d_ColorScale;
uniform vec4 rounding;  // a panel's width, height and corner radius in pixels; w: 1 if it has one

in vec2 uv;
in vec4 tint;
out vec4 color;

void main() {
    color = (texture(p3d_Texture0, uv) + p3d_TexAlphaOnly) * tint * p3d_ColorScale;
    vec2 past = abs(uv - 0.5) * rounding.xy - rounding.xy / 2.0 + rounding.z;
    color.a *= mix(1.0, clamp(rounding.z + 0.5 - length(max(past, 0.0)), 0.0, 1.0), rounding.w);
    if (color.a <= 0.0) discard;
}
