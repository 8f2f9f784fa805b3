// Each frame is shifted by a part of a pixel, and blended with where the last ones saw the same thing.
// What they saw is first brought within the colors that are around the pixel now, so nothing smears.
#include "frame.glsl"
#include "screen.glsl"

uniform sampler2D source, history;
uniform vec4 last_gaze, last_right, last_up;
uniform vec4 last_eye;  // xyz: from the eye now; w: 1 with a history, 0 with none, -1 for one of many samples

in vec2 spot;
out vec4 color;

// Bright lights are compressed for blending, or one sample would outweigh all the others.
vec3 compressed(vec3 light) { return light / (1.0 + max(max(light.r, light.g), light.b)); }
vec3 expanded(vec3 light) { return light / max(1.0 - max(max(light.r, light.g), light.b), 0.005); }
vec3 fetch(vec2 place) { return compressed(clamp(textureLod(source, place, 0.0).rgb, 0.0, 100.0)); }

// A cubic filter from five taps. A linear one would blur the history more with every frame.
vec3 remembered(vec2 place) {
    vec2 size = vec2(textureSize(history, 0)), first = floor(place * size - 0.5) + 0.5, f = place * size - first;
    vec2 before = f * (-0.5 + f * (1.0 - 0.5 * f)), after = f * f * (0.5 * f - 0.5), middle = 1.0 - before - after;
    vec2 inner = (first + f * (0.5 + f * (2.0 - 1.5 * f)) / middle) / size, low = (first - 1.0) / size, high = (first + 2.0) / size;
    vec4 sum = vec4(textureLod(history, inner, 0.0).rgb, 1.0) * middle.x * middle.y;
    sum += vec4(textureLod(history, vec2(low.x, inner.y), 0.0).rgb, 1.0) * before.x * middle.y;
    sum += vec4(textureLod(history, vec2(high.x, inner.y), 0.0).rgb, 1.0) * after.x * middle.y;
    sum += vec4(textureLod(history, vec2(inner.x, low.y), 0.0).rgb, 1.0) * middle.x * before.y;
    sum += vec4(textureLod(history, vec2(inner.x, high.y), 0.0).rgb, 1.0) * middle.x * after.y;
    return compressed(max(sum.rgb / sum.a, 0.0));
}

void main() {
    vec2 pixel = 1.0 / vec2(textureSize(source, 0)), slope = vec2(0.0);
    vec3 now = fetch(spot), mean = vec3(0.0), squares = vec3(0.0);
    float nearest = FARTHEST;
    for (int n = 0; n < 9; n++) {
        vec2 aside = vec2(n % 3 - 1, n / 3 - 1);
        vec3 tap = fetch(spot + aside * pixel);
        mean += tap / 9.0;
        squares += tap * tap / 9.0;
        slope += aside * sqrt(dot(tap, vec3(0.3, 0.55, 0.15)));
        if ((n & 1) == 0) nearest = min(nearest, depth_at(spot + aside * pixel));
    }
    vec3 ray = ray_through(spot - 0.5 * vec2(view_right.w, view_up.w));
    vec3 before = project(ray * nearest - last_eye.xyz, last_gaze.xyz, last_right.xyz, last_up.xyz);
    if (last_eye.w > 0.0 && before.z > 0.0 && all(lessThan(abs(before.xy - 0.5), vec2(0.5)))) {
        // In motion the history is held more tightly, and counts for less.
        float moving = min(length((before.xy - spot) / pixel) / 4.0, 1.0);
        vec3 spread = sqrt(max(squares - mean * mean, 0.0)) * mix(1.6, 1.0, moving) + 1e-4;
        vec3 past = clamp(remembered(before.xy), min(mean - spread, now), max(mean + spread, now));
        bool is_bird = textureLod(source, spot, 0.0).a < 0.1;  // which blending would fade away
        now = mix(past, now, is_bird ? 0.8 : mix(0.1, 0.2, moving));
    } else if (last_eye.w >= 0.0) {  // with no history, an edge is blurred along its length
        vec2 along = vec2(-slope.y, slope.x) / (max(abs(slope.x), abs(slope.y)) + 1e-4) * pixel;
        vec3 blurred = (fetch(spot + 0.6 * along) + fetch(spot - 0.6 * along) + fetch(spot + 1.5 * along) + fetch(spot - 1.5 * along)) / 4.0;
        now = mix(now, blurred, 0.85 * smoothstep(0.1, 0.3, length(slope)));
    }
    color = vec4(expanded(now), 1.0);
}
