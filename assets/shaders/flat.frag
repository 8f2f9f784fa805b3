uniform sampler2D p3d_Texture0;
uniform vec4 p3d_TexAlphaOnly;
uniform vec4 p3d_ColorScale;

in vec2 uv;
in vec4 tint;
out vec4 color;

void main() {
    color = (texture(p3d_Texture0, uv) + p3d_TexAlphaOnly) * tint * p3d_ColorScale;
}
