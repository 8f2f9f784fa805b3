#include "finishes.glsl"
#include "vertex_format.glsl"

uniform mat4 p3d_ModelMatrix;
uniform mat4 p3d_ViewProjectionMatrix;

out vec3 texel_place;

void main() {
    float cell = length(p3d_ModelMatrix[0].xyz);  // a piece's matrix also turns it
    vec3 position = (p3d_ModelMatrix * vec4(cell_position(), 1.0)).xyz;
    bool casts = face() != SPRITE && !is_skirt();
    gl_Position = casts ? p3d_ViewProjectionMatrix * vec4(position, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
    texel_place = is_custom_color() || cell > 4.1 ? vec3(-1.0) : texture_place(position);
}
