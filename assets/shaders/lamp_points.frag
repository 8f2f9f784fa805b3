in vec2 spot;
flat in vec3 light;
out vec4 color;

void main() {
    float inside = max(1.0 - dot(spot, spot), 0.0);
    color = vec4(light * inside * inside * inside, 0.0);
}
