// Finishes what is opaque, and restores its depth, so that the rest can be blended over it.
#include "frame.glsl"
#include "screen.glsl"
#include "finishes.glsl"

uniform sampler2D occlusion;

in vec2 spot;
out vec4 color;

// A blur that keeps to the pixel's own surface.
vec2 blurred_occlusion(float depth, vec3 normal) {
    ivec2 first = (ivec2(gl_FragCoord.xy) >> 1) - 1, last = textureSize(occlusion, 0) - 1;
    float slant = abs(dot(normal, ray_through(spot))), depth_m = depth * VOXEL_M;
    float tolerance = depth_m * (0.004 + 4.0 * lens.w / max(slant, 0.03));
    vec3 sum = vec3(0.0);
    for (int n = 0; n < 16; n++) {
        vec3 tap = texelFetch(occlusion, clamp(first + ivec2(n & 3, n >> 2), ivec2(0), last), 0).rgb;
        float apart = (tap.b - depth_m) / tolerance;
        sum += vec3(tap.rg, 1.0) / (1.0 + apart * apart * apart * apart + 1e-9);
    }
    return sum.xy / sum.z;
}

// How sharply the surface curves away, within a fifth of a voxel.
float convexity(float depth) {
    float voxel = 1.0 / (depth * lens.w), curve = 0.0;  // in pixels
    vec2 reach = max(0.2 * voxel, 1.0) / vec2(textureSize(scene_depth, 0));
    for (int axis = 0; axis < 2; axis++) {
        vec2 aside = reach * vec2(1 - axis, axis);
        vec3 turn = textureLod(scene_surface, spot + aside, 0.0).xyz - textureLod(scene_surface, spot - aside, 0.0).xyz;
        bool joined = abs(depth_at(spot + aside) - depth_at(spot - aside)) < 1.5;
        curve += dot(turn, normalize(axis == 0 ? view_right.xyz : view_up.xyz)) * float(joined);
    }
    return clamp(curve, 0.0, 0.7) * smoothstep(1.5, 5.0, voxel);
}

// Air scatters most light forwards. Mist shows it best, and so does the dust of a dark room.
vec3 shafts(float sunlit_m) {
    float toward = dot(normalize(ray_through(spot)), sun.xyz);
    float forwards = 0.06 + 0.16 / pow(1.14 - toward, 1.15);
    float density = 0.0005 + 0.006 * sky_light.w * sky_light.w + 0.04 * max(1.0 - 1.3 * eye_light.w, 0.0);
    vec3 tint = air.z > 0.5 ? vec3(0.1, 0.5, 0.6) : vec3(1.0);
    return sun_light.rgb * tint * forwards * 0.3 * (1.0 - exp(-sunlit_m * density / 0.3)) * lens.x;
}

void main() {
    vec4 opaque = texelFetch(scene_color, ivec2(gl_FragCoord.xy), 0), surface = textureLod(scene_surface, spot, 0.0);
    gl_FragDepth = textureLod(scene_depth, spot, 0.0).r;
    float depth = depth_at(spot), occludable = is_sky(depth) ? 0.0 : opaque.a;
    vec3 normal = is_sky(depth) ? gaze.xyz : normalize(surface.xyz - 0.5), light = opaque.rgb;
#ifdef REFLECTIONS
    if (surface.a > 0.5 * (SEA_BED + MIRROR) && !is_sky(depth)) {
        vec3 offset = ray_through(spot) * depth;
        vec4 traced = trace_reflection(offset + normal * 0.5, reflect(normalize(offset), normal));
        light = mix(light, traced.rgb * 0.6, 0.6 * traced.a);
    }
#endif
    if (effects.y > 0.0 && depth * lens.w < 0.7) light *= 1.0 + 0.6 * convexity(depth) * occludable;
#if defined(AMBIENT_OCCLUSION) || defined(LIGHT_SHAFTS)
    vec2 blurred = blurred_occlusion(depth, normal);
    light = light * mix(1.0, blurred.r, occludable) + shafts(blurred.g);
#endif
    color = vec4(light, 1.0);
}
