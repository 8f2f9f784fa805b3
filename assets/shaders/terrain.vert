#define VARYING out
#include "frame.glsl"
#include "finishes.glsl"
#include "vertex_format.glsl"
#include "terrain_varyings.glsl"
#ifdef VERTEX_LIT
#include "shading.glsl"
#endif

uniform mat4 p3d_ModelMatrix;
uniform mat4 p3d_ViewProjectionMatrix;
uniform mat4 fade_times;  // when each octant began to fade in; then when each began to fade out
uniform vec4 highlight_corner;
uniform vec4 highlight_scale;  // 1 / size
#ifdef PIECE
uniform vec4 piece_corner;     // xyz: where the tile's textures start; w: its cell's width
#endif

Point point_at(vec3 position, float range, float cell) {
    Point point;
    point.place = position;
    point.finish = finish();
    point.color = custom_color();
#if VIEW == LEVELS
    point.color = 0.55 + 0.4 * cos(log2(cell) * 2.4 + vec3(0.0, 2.1, 4.2));
#endif
    // Up close, single voxels keep some light of their own. Farther off that would be stripes.
    bool rounded = has_smooth_normal(), ground = rounded && depth_class() == ON_GROUND;
    float far = smoothstep(40.0, 320.0, range);
    float blend = !rounded ? 0.0 : ground ? mix(0.68, 1.0, far) : mix(0.6, 0.8, far);
    point.normal = normalize(mix(face_normal(), smooth_normal(), blend));
    point.open = 1.0 - occlusion() * (rounded ? mix(0.3, 0.0, far) : 0.45);
    point.natural = rounded || face() == SPRITE;
    // The shallowest sea is one cell deep, however large the cell. It must not look deeper for that.
    point.sea_depth = (sea_level.x - position.y - max(cell - 64.0, 0.0)) * air.w * float(ground);
    point.guessed_sky = depth_class() < SHELTERED ? 1.0 : depth_class() == SHELTERED ? 0.9 : 0.15;
    point.shadow_bias = rounded ? cell * 1.8 : 0.3;  // a smooth hill's steps must not shade it
    return point;
}

void main() {
    float cell;
#ifdef PIECE
    cell = piece_corner.w;
    mat3 turn = mat3(p3d_ModelMatrix) / cell;
    vec3 position = (p3d_ModelMatrix * vec4(cell_position(), 1.0)).xyz;
    vec3 textured_at = cell_position() * cell + piece_corner.xyz;
#else
    const mat3 turn = mat3(1.0);
    vec3 position = scene_position(p3d_ModelMatrix, cell), textured_at = position;
#endif
#ifdef TRANSLUCENT
    position.y -= water_shortfall();
#endif
    float range = length(position - eye.xyz);

    // Growing each quad by a fraction of a pixel closes the pinholes where quads of different
    // sizes meet. A skirt is pushed back too, so that it never shows through its own ground.
    vec3 drawn = position + turn * outward() * (is_skirt() ? 0.3e-4 : 1.2e-4) * range;
    if (is_skirt()) drawn += (position - eye.xyz) * 1e-3;
    gl_Position = p3d_ViewProjectionMatrix * vec4(drawn, 1.0);
#ifdef TRANSLUCENT
    // Under the sea, the sides and the roof of a hole that is about to fill would look like walls.
    bool submerged = air.w > 0.0 && p3d_ModelMatrix[3].y < sea_level.x - 0.5 && eye.y > sea_level.x;
    if (submerged && finish() == WATER && face() != 2u && !is_skirt()) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
#endif

    Point point = point_at(position, range, cell);
    point.normal = turn * point.normal;
    float custom = float(is_custom_color() || VIEW == LEVELS);
#ifndef FAR
    texel_place = vec4(texture_place(textured_at), custom);
#endif
#if defined(FAR)
    vec4 average = texelFetch(atlas, ivec3(0, 0, is_custom_color() ? 0u : surface.x), 7);
    far_color = shaded(average, custom, shade_at(point));
#elif defined(VERTEX_LIT)
    Shade shade = shade_at(point);
    tint = shade.tint;
#ifndef CLEAR_AIR
    added = vec4(shade.added, shade.opacity);
#endif
#else
    place = vec4(point.place, point.sea_depth);
    normal = vec4(point.normal, point.open);
    paint = vec4(point.color, point.guessed_sky);
    traits = vec3(point.finish, point.natural, point.shadow_bias);
#endif
#ifdef HIGHLIGHTED
    in_highlight = (position - face_normal() * 0.25 - highlight_corner.xyz) * highlight_scale.xyz;
#endif
#ifdef FADING
    uint n = octant();
    vec2 began = vec2(fade_times[n >> 2u][n & 3u], fade_times[2u + (n >> 2u)][n & 3u]);
    fade = (eye.w - began) / FADE_S;
#endif
}
