// Blurs what is nearer or farther than the lens is focused.
#include "frame.glsl"
#include "screen.glsl"

uniform sampler2D source;
uniform vec4 focus;  // x: its depth; y: the blur of what is far beyond that, as a share of the picture's height

in vec2 spot;
out vec4 color;

float blur_at(float depth) { return focus.y * min(abs(1.0 - focus.x / depth), 1.5); }

void main() {
    const int TAPS = 48;
    vec2 pixels = vec2(textureSize(source, 0));
    float depth = depth_at(spot), own = blur_at(depth), turn = TAU * dither(gl_FragCoord.xy);
    vec2 way = vec2(cos(turn), sin(turn));
    vec3 sum = textureLod(source, spot, 0.0).rgb;
    for (int n = 1; n <= TAPS; n++) {
        float radius = 1.5 * focus.y * sqrt((float(n) - fract(turn)) / float(TAPS));
        way = mat2(-0.7374, 0.6755, -0.6755, -0.7374) * way;
        vec2 tap = spot + way * radius * pixels.y / pixels;
        // A tap counts if its blur reaches this far. What is behind never spreads over a sharp edge.
        float other = depth_at(tap), blur = other > depth ? min(blur_at(other), 2.0 * own) : blur_at(other);
        sum += mix(sum / float(n), textureLod(source, tap, 0.0).rgb, smoothstep(-0.5, 0.5, (blur - radius) * pixels.y));
    }
    color = vec4(sum / float(TAPS + 1), 1.0);
}
