// Chips and dust. Each particle's whole flight follows from its seed and the age of its burst.
#define VARYING out
#define VERTEX_LIT
#define LAMPLIT_VERTICES
#include "frame.glsl"
#include "finishes.glsl"
#include "terrain_varyings.glsl"
#include "shading.glsl"

uniform mat4 p3d_ViewProjectionMatrix;
uniform vec4 burst_place;   // xyz; w: its age in seconds
uniform vec4 burst_color;   // w: the share of its particles that show
uniform vec4 burst_throw;   // xyz: the way that they mostly go; w: how fast
uniform vec4 burst_size;    // x: its radius; y: a chip's width; z: the floor's height

in vec4 corner;  // xyz: of a chip, or xy of a puff of dust; w: 1 for dust
in vec4 facing;  // xyz; w: the particle's rank, from 0 to 1
in vec4 seed;    // from -1 to 1

const float GRAVITY = 490.0;

vec3 turned(vec3 v, vec3 axis, float angle) {
    return mix(dot(v, axis) * axis, v, cos(angle)) + cross(axis, v) * sin(angle);
}

void main() {
    float age = burst_place.w, life = (corner.w > 0.5 ? 1.3 : 0.95) * (1.0 + 0.3 * seed.w);
    float left = facing.w < burst_color.w ? clamp(1.0 - age / life, 0.0, 1.0) : 0.0;
    vec3 start = burst_place.xyz + seed.xyz * burst_size.x * 0.6;
    vec3 velocity = (burst_throw.xyz * (0.9 + 0.4 * seed.w) + seed.xyz * 0.75) * burst_throw.w;
    vec3 position, normal = vec3(0.0, 1.0, 0.0);
    if (corner.w > 0.5) {
        vec3 middle = start + velocity * 0.14 * (1.0 - exp(-4.0 * age)) + vec3(0.0, 5.0 * age, 0.0);
        vec3 across = normalize(cross(middle - eye.xyz, vec3(0.001, 1.0, 0.0)));
        vec3 up = normalize(cross(across, middle - eye.xyz));
        float radius = (2.0 + burst_size.x * 0.6) * (0.6 + 1.1 * sqrt(age)) * sign(left);
        position = middle + (across * corner.x + up * corner.y) * radius;
        // It fades near the eye, so that it never hides the work.
        float opacity = 0.3 * left * left * smoothstep(radius, 4.0 * radius + 1.0, distance(middle, eye.xyz));
        texel_place = vec4(corner.xy, 0.0, opacity);
    } else {
        float drop = max(start.y - burst_size.z, 0.0);
        float flight = min(age, (velocity.y + sqrt(velocity.y * velocity.y + 2.0 * GRAVITY * drop)) / GRAVITY);
        vec3 axis = normalize(seed.zxy + 0.01);
        float angle = flight * 14.0 * seed.w, width = burst_size.y * (1.0 + 0.45 * seed.x) * min(4.0 * left, 1.0);
        position = start + velocity * flight - vec3(0.0, 0.5 * GRAVITY * flight * flight, 0.0);
        position += turned(corner.xyz, axis, angle) * 0.5 * width;
        normal = turned(facing.xyz, axis, angle);
        texel_place = vec4(0.0, 0.0, 0.0, 1.0);
    }
    gl_Position = p3d_ViewProjectionMatrix * vec4(position, 1.0);
    vec3 color = mix(burst_color.rgb * (1.0 + 0.14 * seed.y), vec3(0.8, 0.77, 0.7), 0.3 * corner.w);
    Shade shade = shade_at(point_of(position, normal, color, MATTE));
    tint = to_target(shade.tint + shade.added);
}
