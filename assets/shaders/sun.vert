// The sun, or by night the moon: a small square at the far plane that faces the camera.
#include "frame.glsl"

uniform mat4 p3d_ViewProjectionMatrix;

in vec4 p3d_Vertex;
out vec3 place;  // xy: across the square, -1 to 1; z: height above the horizon

void main() {
    vec3 across = normalize(cross(sun.xyz, vec3(0.0, 1.0, 0.0))), up = cross(across, sun.xyz);
    vec3 direction = sun.xyz + 0.024 * (p3d_Vertex.x * across + p3d_Vertex.y * up);
    gl_Position = (p3d_ViewProjectionMatrix * vec4(direction, 0.0)).xyww;
    place = vec3(p3d_Vertex.xy, direction.y);
}
