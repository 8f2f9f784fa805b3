// Each wanders over its own spot of ground, and glows for a moment every few seconds.
#include "frame.glsl"

uniform mat4 p3d_ViewProjectionMatrix;
uniform vec4 fireflies[MOST_FIREFLIES];  // xyz: that spot; w: its own number, from 0 to 1
uniform vec4 wildlife;                   // as in birds.vert

in vec4 p3d_Vertex;  // xy: a corner, from -1 to 1; z: the number of a firefly
out vec2 spot;
flat out vec3 light;

void main() {
    vec4 home = fireflies[int(p3d_Vertex.z)];
    vec3 own = hash(vec3(977.0 * home.w, 313.0 * home.w, 5.0));
    vec3 drift = sin(eye.w * (0.2 + 0.25 * own) + TAU * own.yzx) + 0.3 * sin(eye.w * (0.9 + 0.6 * own.zxy));
    vec3 offset = home.xyz + vec3(0.0, 42.0 + 30.0 * own.y, 0.0) + drift * vec3(34.0, 15.0, 34.0) - eye.xyz;
    float range = length(offset);
    float pulse = smoothstep(-0.4, 0.6, sin(eye.w * (1.2 + 0.9 * own.x) + 40.0 * own.z));
    float strength = pulse * (1.0 - smoothstep(0.7, 1.0, range / FIREFLY_REACH)) * smoothstep(10.0, 30.0, range);
    strength *= clamp(5.0 * (1.2 * wildlife.y - home.w), 0.0, 1.0) * float(p3d_Vertex.z < wildlife.w);
    light = to_target(vec3(0.8, 1.0, 0.3)) * strength * (1.5 + 2.5 * lens.y);
    spot = p3d_Vertex.xy;
    vec3 across = normalize(cross(offset, vec3(0.001, 1.0, 0.0))), up = cross(across, offset / range);
    offset += (across * spot.x + up * spot.y) * max(3.2, 4.5 * range * lens.w);
    gl_Position = strength > 0.0 ? p3d_ViewProjectionMatrix * vec4(eye.xyz + offset, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
