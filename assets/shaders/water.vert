// Moving water. engine/physics/water/surface.py makes its vertices.
#define VARYING out
#define TRANSLUCENT
#define LAMPLIT_VERTICES
#include "frame.glsl"
#include "finishes.glsl"
#include "terrain_varyings.glsl"
#include "water_varyings.glsl"
#ifdef VERTEX_LIT
#include "shading.glsl"
#endif

uniform mat4 p3d_ModelMatrix;
uniform mat4 p3d_ViewProjectionMatrix;

in vec4 place_foam;
in vec4 velocity_body;
in vec4 facing;

// Height counts for little, which draws the pattern out into streaks where water falls.
vec2 flattened(vec3 v) { return (v.xz + v.y * vec2(0.125, -0.0625)) / 128.0; }

void main() {
    vec3 position = place_foam.xyz + floor(p3d_ModelMatrix[3].xyz + 0.5), up = normalize(facing.xyz);
    gl_Position = p3d_ViewProjectionMatrix * vec4(position, 1.0);
    pattern = vec4(flattened(position), flattened(velocity_body.xyz));
    float rushing = min(length(velocity_body.xz) / 110.0, 1.0);
    churn = vec2(max(place_foam.w, 0.58 * pow(rushing, 0.4)), velocity_body.w);
#ifdef VERTEX_LIT
    Shade shade = shade_at(point_of(position, up, vec3(1.0), WATER));
    tint = shade.tint;
    added = vec4(shade.added, shade.opacity);
#else
    place = vec4(position, 0.0);
    normal = vec4(up, 1.0);
#endif
}
