uniform sampler2D source;

in vec2 spot;
out vec4 color;

void main() {
    color = textureLod(source, spot, 0.0);
}
