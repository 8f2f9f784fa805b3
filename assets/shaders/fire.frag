// Colors are premultiplied, so that a flame both adds light and hides some of what is behind it.
#include "frame.glsl"

uniform sampler2D noise;

in vec4 texel_place;  // xy: within its quad, from -1 to 1; z: random; w: its age, from 0 to 1
in vec4 added;        // a: its opacity
#ifdef SMOKE
in vec3 tint;
#endif
out vec4 color;

// In the linear pipeline a flame is brighter than white, and blooms.
vec3 blazing(vec3 flame) { return to_target(flame) * (1.0 + 0.9 * lens.y); }

void main() {
    vec2 spot = texel_place.xy;
    float seed = texel_place.z, age = texel_place.w;
#if defined(SMOKE)
    float inside = max(1.0 - dot(spot, spot), 0.0);
#ifdef DETAILED
    float billow = textureLod(noise, spot * 0.07 + vec2(seed * 17.0, seed * 5.0 - age * 0.06), 1.0).r;
    color = vec4(tint * (1.25 - 0.5 * billow), 1.0) * added.a * smoothstep(0.0, 0.9, inside * (2.6 * billow - 0.35));
#else
    color = vec4(tint, 1.0) * added.a * inside * (0.7 + 0.8 * inside);
#endif
#elif defined(SPARKS)
    color = vec4(blazing(vec3(1.0, 0.85 - 0.6 * age, 0.4 - 0.4 * age)), 0.6) * added.a * min(3.0 - 3.0 * age, 1.0);
#else
    // A teardrop, which rising noise bends and eats into, and more so at its tip and as it ages.
    float up = 0.5 + 0.5 * spot.y;
    vec2 place = spot * vec2(0.05, 0.055) + vec2(seed * 17.0, seed * 5.0 - age * 0.17);
#ifdef DETAILED
    vec4 eddies = textureLod(noise, place, 0.0) - 0.5;
#else
    vec4 eddies = texelFetch(noise, ivec2(place * 256.0 + 256.0) & 255, 0) - 0.5;
#endif
    float x = (spot.x + eddies.b * 1.5 * up) / (1.05 - 0.62 * up);
    float body = (1.0 - x * x) * min(up * 5.0, 1.0) * (1.0 - up * up);
    float heat = body * (1.0 + eddies.r * (0.7 + 1.6 * up)) * min(age * 7.0, 1.0) - 0.08 - 0.95 * age * age;
    float cover = smoothstep(0.0, 0.22, heat) * clamp(4.8 - 1.2 * spot.y - 6.0 * abs(spot.x), 0.0, 1.0) * added.a;
    vec3 flame = vec3(0.9, 0.2, 0.02) + vec3(0.1, 0.42, 0.04) * smoothstep(0.1, 0.55, heat);
    flame += vec3(0.0, 0.24, 0.36) * smoothstep(0.55, 1.05, heat);
    color = vec4(blazing(flame), 0.72 + 0.2 * lens.y) * 0.85 * cover;
#endif
}
