#include "frame.glsl"

in vec4 tint;
in vec2 from_middle;  // 1 at the edge
out vec4 color;

void main() {
    float away = length(from_middle);
    float rim = smoothstep(0.5, 0.8, away);  // it is dark, to stand out against a pale wall
    color = vec4(to_target(tint.rgb * (1.0 - 0.8 * rim)), tint.a * (1.0 - smoothstep(0.75, 1.0, away)));
}
