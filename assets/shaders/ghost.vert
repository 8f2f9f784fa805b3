#include "finishes.glsl"
#include "vertex_format.glsl"

uniform mat4 p3d_ModelMatrix;
uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform float nearer;  // under 1, it is drawn nearer the eye, and so shows through a wall

out vec3 seen;
out vec3 texel_place;
flat out vec4 paint;
flat out float shade;

void main() {
    seen = (p3d_ModelViewMatrix * vec4(cell_position(), 1.0)).xyz;
    gl_Position = p3d_ProjectionMatrix * vec4(seen * nearer, 1.0);
    gl_Position.z -= 2e-5 * gl_Position.w;  // it wins where it lies flush with a surface
    texel_place = texture_place((p3d_ModelMatrix * vec4(cell_position(), 1.0)).xyz);
    paint = vec4(custom_color(), is_custom_color());
    shade = 0.86 + dot(face_normal(), vec3(0.07, 0.2, -0.12));
}
