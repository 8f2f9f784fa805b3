#include "frame.glsl"

flat in float has_rim;
in vec4 tint;
in vec2 from_middle;  // 1 at the edge
out vec4 color;

void main() {
    float away = length(from_middle);
    float rim = has_rim * smoothstep(0.5, 0.8, away);  // it is dark, to stand out against a pale wall
    float opacity = 1.0 - smoothstep(0.85 * has_rim, 1.0, away);
    color = vec4(to_target(tint.rgb * (1.0 - 0.8 * rim)), tint.a * opacity);
}
