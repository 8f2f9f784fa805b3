#define VARYING in
#define TRANSLUCENT
#include "frame.glsl"
#include "finishes.glsl"
#include "terrain_varyings.glsl"
#include "water_varyings.glsl"
#include "ripples.glsl"
#ifdef VERTEX_LIT
uniform sampler2D noise;
#else
#include "shading.glsl"
#include "translucent.glsl"
#endif

uniform vec4 water_color;

out vec4 color;

void main() {
    vec4 ripples = drifting_noise(noise, pattern.xy, pattern.zw);
    float crest = ripples.b * 0.8 + ripples.r * 0.7;
    float foam = smoothstep(0.42, 0.72, crest + 0.68 * churn.x) * 0.85;
    vec4 texel = vec4(water_color.rgb + (0.2 + 1.3 * crest) * churn.x * vec3(0.9, 1.0, 1.05), water_color.a + 0.15 * churn.x);
    texel = mix(texel, vec4(0.95, 0.98, 1.0, 0.95), foam);
#ifdef VERTEX_LIT
    color = shaded(texel, 0.0, Shade(tint, added.rgb, added.a));
#else
    vec3 facing = normalize(normalize(normal.xyz) + vec3(ripples.b, 0.0, ripples.a) * churn.x * 1.2);
    Point point = point_of(place.xyz, faceforward(facing, place.xyz - eye.xyz, facing), vec3(1.0), WATER);
    Lighting light = light_at(point);
    // What falls is thin, and shows by the air that is mixed into it.
    float level = smoothstep(0.8, 0.98, normalize(normal.xyz).y);
    Medium medium = water_behind(point, light, thickness_behind(point.place) * level * float(eye.y > place.y));
    color = see_through(point, light, medium, vec4(texel.rgb, max(texel.a * max(churn.x, 1.0 - level) * 0.6, foam)));
#endif
    color.a *= churn.y;
}
