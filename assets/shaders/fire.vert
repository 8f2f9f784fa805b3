// Tongues of flame, sparks and puffs of smoke. Each follows from where and when it was born.
#define VARYING out
#define VERTEX_LIT
#define LAMPLIT_VERTICES
#include "frame.glsl"
#include "finishes.glsl"
#include "terrain_varyings.glsl"
#include "shading.glsl"

uniform mat4 p3d_ViewProjectionMatrix;
uniform vec4 fire_clock;  // x: seconds

in vec4 corner;  // xy: of its quad; zw: random, from -1 to 1
in vec4 birth;   // xyz: where; w: when
in vec4 extent;  // x: its size in voxels; y: its life in seconds; z: random, from 0 to 1

const vec3 BREEZE = vec3(0.22, 0.0, 0.1);

void main() {
    float seconds = fire_clock.x - birth.w, age = clamp(seconds / extent.y, 0.0, 1.0);
    float size = age > 0.0 && age < 1.0 ? extent.x : 0.0;
    vec3 middle = birth.xyz, aside = vec3(corner.z, 0.0, corner.w);
#if defined(SMOKE)
    float risen = (34.0 + 0.3 * size) * seconds * (1.0 - 0.25 * age);
    middle += vec3(0.0, 0.9 * size + risen, 0.0) + (BREEZE * (0.3 + 1.4 * age) + 0.13 * aside) * risen;
    vec2 half_size = vec2(size * (0.45 + 0.7 * age) + 12.0 * age * sign(size));
#elif defined(SPARKS)
    vec3 swirl = sin(seconds * (3.0 + corner.zwz) + extent.z * vec3(40.0, 0.0, 90.0));
    middle += (vec3(0.0, 1.0, 0.0) + 0.4 * aside + BREEZE * age) * (25.0 + size) * seconds + 7.0 * age * swirl;
    vec2 half_size = sign(size) * vec2(1.0, 1.6) * max(0.3, 0.0014 * distance(middle, eye.xyz));
#else
    middle += (vec3(0.0, 0.5, 0.0) + 0.1 * aside + 0.5 * BREEZE) * size * age * age;
    vec2 half_size = size * vec2(0.27, 0.3 + 0.32 * sqrt(age));
#endif
    float range = distance(middle, eye.xyz);
    vec3 sight = (middle - eye.xyz) / range;
    vec3 across = normalize(cross(sight, vec3(0.001, 1.0, 0.0))), up = normalize(cross(across, sight));
    // It fades and goes near the eye, where it would fill the picture.
    float opacity = smoothstep(half_size.y, 3.0 * half_size.y + 1.0, range);
    half_size *= sign(opacity);
    vec2 spot = corner.xy;
#ifdef FLAMES
    spot.x *= 0.8 - 0.2 * spot.y;  // its quad narrows as it does, which saves pixels
    // A flame stands on its ember, and a little in front of it. From above it looks shorter.
    up = normalize(up + vec3(0.0, 0.8, 0.0));
    middle += up * half_size.y * 0.72 - sight * max(3.0, 0.6 * (size - 35.0));
#endif
    vec3 position = middle + across * spot.x * half_size.x + up * spot.y * half_size.y;
    gl_Position = p3d_ViewProjectionMatrix * vec4(position, 1.0);
    texel_place = vec4(spot, extent.z, age);
#ifdef SMOKE
    vec3 normal = normalize(vec3(0.0, corner.y, 0.0) - 0.6 * sight + 0.4 * corner.x * across);
    vec3 grey = vec3(0.27, 0.255, 0.245) * (1.0 + 0.25 * corner.z + 1.1 * age);
    Shade shade = shade_at(point_of(position, normal, grey, FOLIAGE));
    tint = to_target(shade.tint + shade.added);
    added.a = opacity * mix(0.16, 0.6, smoothstep(8.0, 36.0, size)) * smoothstep(0.0, 0.12, age) * (1.0 - age);
#else
    added.a = opacity * (1.0 - haze_at(middle - eye.xyz).a);
#endif
}
