// A far lamp as a point of light, since its voxels are too small to draw.
#define VERTEX_LIT
#include "frame.glsl"
#include "finishes.glsl"
#include "point.glsl"
#include "lamps.glsl"

uniform mat4 p3d_ViewProjectionMatrix;

in vec4 p3d_Vertex;  // xy: a corner, from -1 to 1; z: the lamp's row
out vec2 spot;
flat out vec3 light;

void main() {
    Lamp lamp = lamp_in_row(int(p3d_Vertex.z));
    vec3 offset = lamp.place.xyz - eye.xyz;
    float range = length(offset);
    vec3 back = -offset / range, across = normalize(cross(back, vec3(0.001, 1.0, 0.0))), up = cross(across, back);
    // Indoors it shows if a window faces the eye, more or less. Nearer, it must be in plain sight.
    float seen = 0.0, spread = 0.7 * smoothstep(5000.0, 20000.0, range);
    for (int n = -4; n <= 4; n++) {
        vec3 way = back + spread * (across * float(n) / 4.0 + up * 0.3 * float((n + 4) % 3 - 1));
        seen += reaches(lamp, normalize(way) * lamp.place.w) / 9.0;
    }
    float strength = sqrt(seen) * smoothstep(1200.0, 3500.0, range) * (1.0 - haze_at(offset).a);
    strength *= (1.0 - 0.95 * smoothstep(0.05, 0.3, sky_light.g)) * float(lamp.map.z > 0.0) * (1.0 - air.z);
    vec3 hue = sqrt(lamp.light.rgb / max(max(lamp.light.r, lamp.light.g), max(lamp.light.b, 1e-4)));
    light = to_target(hue) * strength * (1.0 + 2.0 * lens.y) / (1.0 + range / 90000.0);
    // It is drawn nearer than it is, or the coarse wall that it hangs on would hide it.
    spot = p3d_Vertex.xy;
    vec3 position = offset * 0.955 + (across * spot.x + up * spot.y) * range * max(2.2 * lens.w, 0.002);
    gl_Position = strength > 0.0 ? p3d_ViewProjectionMatrix * vec4(eye.xyz + position, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
