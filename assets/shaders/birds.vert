// Flocks that wheel round fixed points. A bird's whole flight follows from its number and the time.
#include "frame.glsl"

uniform mat4 p3d_ViewProjectionMatrix;
uniform vec4 flocks[MOST_FLOCKS];  // xyz: the middle of its circle; w: its own number, from 0 to 1
uniform vec4 wildlife;             // the share that is out, of x: the birds; y: the fireflies. zw: how many homes each has

in vec4 p3d_Vertex;  // xy: a corner, from -1 to 1; z: the number of a wing
out vec3 tint;

const float HALF_SPAN = 21.0, SPEED = 380.0;

void main() {
    int wing = int(p3d_Vertex.z), bird = wing / 2, home = bird / BIRDS_IN_A_FLOCK;
    vec4 flock = flocks[home];
    vec3 own = hash(vec3(bird % BIRDS_IN_A_FLOCK, 977.0 * flock.w, 7.0)) * 2.0 - 1.0;
    float way = fract(flock.w * 16.0) < 0.5 ? 1.0 : -1.0;
    float lap = eye.w * SPEED / FLOCK_RADIUS + 100.0 * flock.w + 0.13 * own.x + 0.02 * sin(0.7 * eye.w + 9.0 * own.y);
    float radius = FLOCK_RADIUS * (0.8 + 0.14 * sin(0.37 * lap) + 0.08 * own.y);
    vec3 outward = vec3(cos(lap), 0.0, way * sin(lap)), ahead = vec3(-sin(lap), 0.0, way * cos(lap));
    vec3 body = flock.xyz + outward * radius;
    body.y += 190.0 * sin(0.6 * lap) + 90.0 * own.z + 20.0 * sin(1.3 * eye.w + 20.0 * own.x);

    // It beats its wings for a while, and then glides.
    float beating = smoothstep(-0.5, 0.0, sin(0.9 * eye.w + 11.0 * own.z));
    float lift = 0.25 + 0.75 * beating * sin((17.0 + 2.0 * own.y) * eye.w + 30.0 * own.x);
    float side = float(wing % 2) * 2.0 - 1.0, along = 0.5 + 0.5 * p3d_Vertex.x;
    vec3 corner = (outward * side * cos(lift) + vec3(0.0, sin(lift) + 0.3 * side, 0.0)) * along;
    corner += ahead * (p3d_Vertex.y * mix(0.36, 0.05, along) - 0.3 * along);
    corner.y += 0.1 * p3d_Vertex.y * (1.0 - along);  // so that it has a body when seen from the side

    // They shrink away with distance, and one after another at dusk.
    float size = 1.0 - smoothstep(0.75, 1.0, length((body - eye.xyz).xz) / FLOCK_REACH);
    size *= clamp(8.0 * (wildlife.x * 1.125 - 0.5 - 0.5 * own.z), 0.0, 1.0) * float(home < int(wildlife.z));
    gl_Position = p3d_ViewProjectionMatrix * vec4(body + corner * HALF_SPAN * size, 1.0);
    vec4 haze = haze_at(body - eye.xyz);
    tint = exposed(mix(vec3(0.17, 0.15, 0.14) * sqrt(sky_light.rgb + 0.4 * sun_light.rgb), haze.rgb, haze.a));
}
