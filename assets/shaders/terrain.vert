#define VARYING out
#include "frame.glsl"
#include "finishes.glsl"
#include "vertex_format.glsl"
#include "terrain_varyings.glsl"
#ifdef VERTEX_LIT
#include "shading.glsl"
#else
#include "g_buffer.glsl"
#endif

uniform mat4 p3d_ModelMatrix;
uniform mat4 p3d_ViewProjectionMatrix;
uniform mat4 fade_times;  // when each octant began to fade in; then when each began to fade out
uniform vec4 highlight_corner;
uniform vec4 highlight_scale;  // 1 / size
uniform vec4 strata;           // x: the atlas layer of plain rock; y: the width of the first cells that
                               // are plain; z: the layer of the beds; w: their period, in voxels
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
    float blend = !rounded ? 0.0 : is_shifted() ? 1.0 : ground ? mix(0.68, 1.0, far) : point.finish == FOLIAGE ? mix(0.6, 0.8, far) : mix(0.86, 1.0, far);
    point.normal = normalize(mix(face_normal(), smooth_normal(), blend));
    point.open = 1.0 - occlusion() * (!rounded ? 0.45 : is_shifted() ? 0.3 : mix(ground ? 0.3 : 0.16, 0.0, far));
    if (face() == SPRITE) point.open = 0.76 + 0.26 * float(surface.w) / 255.0;  // its roots are in the shade
    point.natural = rounded || face() == SPRITE;
    // Among cubes the shallowest sea is one cell deep, however large the cell. It must not look deeper for that.
    point.sea_depth = ground && air.w > 0.0 ? levels.x - position.y - (is_shifted() ? 0.0 : max(cell - 64.0, 0.0)) : -100.0;
    point.guessed_sky = depth_class() < SHELTERED ? 1.0 : depth_class() == SHELTERED ? 0.9 : 0.15;
    point.cell = cell;
    point.sunlit = 1.0;
    point.stepped = !is_shifted();
    return point;
}

// Gusts cross the land in waves, which repeat as the scene's origin does.
vec3 sway(vec3 position) {
    float gust = 0.55 + 0.45 * sin(dot(position.xz, vec2(23.0, 11.0)) * TAU / 16384.0 - eye.w * 0.9);
    vec2 flutter = sin(position.xz * (TAU / 128.0) + position.zy * (TAU / 256.0) + eye.w * vec2(2.3, 3.1));
    return vec3(0.8 + 0.6 * flutter.x, 0.0, 0.3 + 0.5 * flutter.y) * gust * effects.x;
}

// For a translucent quad.
bool is_left_out(vec3 facing, vec3 position) {
    bool from_inside = face() < SLOPE && dot(facing, position - eye.xyz) > 0.0;
    if (finish() != WATER) return from_inside || is_skirt();  // a pane tints once, at its front
    if (UNDER_WATER) return from_inside;  // waterline.frag draws the surface from below
    // Under the sea, the sides and the roof of a hole that is about to fill would look like walls.
    return air.w > 0.0 && p3d_ModelMatrix[3].y < levels.x - 0.5 && eye.y > levels.x && facing.y < 0.5 && !is_skirt();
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
    position.y -= water_shortfall(cell);
#endif
    float range = length(position - eye.xyz);

    // Growing each quad by a fraction of a pixel closes the pinholes where quads of different
    // sizes meet. A skirt is pushed back too, so that it never shows through its own ground.
    // What is translucent would show the overlap as a line.
#ifdef TRANSLUCENT
    vec3 drawn = position;
#else
    vec3 drawn = position + turn * outward() * (is_skirt() ? 0.3e-4 : 1.2e-4) * range;
#endif
    if (is_skirt()) drawn += (position - eye.xyz) * 1e-3;
#if defined(CUTOUT) && !defined(PIECE) && VIEW == NORMAL
#ifdef VERTEX_LIT
    const float LEAVES_SWAY = 0.0;
#else
    const float LEAVES_SWAY = 0.7;
#endif
    drawn += sway(position) * (face() == SPRITE ? 1.7 * float(surface.w) / 255.0 : LEAVES_SWAY * float(finish() == FOLIAGE));
#endif
    gl_Position = p3d_ViewProjectionMatrix * vec4(drawn, 1.0);
#ifdef TRANSLUCENT
    if (is_left_out(turn * face_normal(), position)) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
#endif

    Point point = point_at(position, range, cell);
    point.normal = turn * point.normal;
    float custom = float(is_custom_color() || VIEW == LEVELS);
#ifndef FAR
    // Far cells are too coarse to hold the beds of a cliff, which are painted on them instead.
    // Their texture is alike all along u, so a quicker u only blurs them, and far off they fade.
    bool bedded = float(surface.x) == strata.x && cell >= strata.y && point.natural && custom == 0.0;
    texel_place = vec4(bedded ? vec3(vec2(2.5, 1.0) * position.y / strata.w, strata.z) : texture_place(textured_at), custom);
#endif
#ifdef VERTEX_LIT
    vec3 shown;
    Lighting light = light_at(point);
    Shade shade = shade_with(point, light, shown);
#ifdef FAR
    vec4 average = texelFetch(atlas, ivec3(0, 0, is_custom_color() ? 0u : surface.x), 7);
#ifdef RIVERS
    average = mix(average, vec4(0.95), 0.8 * smoothstep(0.7, 3.0, length(current())));
#endif
    far_color = shaded(average, custom, shade);
    shown *= mix(average.rgb, vec3(1.0), custom);
#else
    tint = shade.tint;
#ifndef CLEAR_AIR
    added = vec4(shade.added, shade.opacity);
#endif
#endif
#ifdef LAMPLIT
    place = vec4(point.place, cell);
    normal = vec4(point.normal, point.finish == FOLIAGE);
    lamp_tint = point.color * shown * point.open * sqrt(lamp_share(light.sky)) * float(point.finish != GLOWING);
#endif
#else
    place = vec4(point.place, point.sea_depth);
    normal = vec4(point.normal, point.open);
    paint = vec4(point.color, point.guessed_sky);
#if defined(PIECE) || defined(CUTOUT)
    const uint axis = NO_AXIS;
#else
    uint axis = is_shifted() ? NO_AXIS : face() >> 1u;
#endif
    traits = vec4(point.finish, point.natural, round(log2(cell)), axis);
#endif
#if defined(RIVERS) && !defined(VERTEX_LIT)
    river = vec4(current(), has_current(), 0.0);
#elif defined(RIVERS) && !defined(FAR)
    river = vec4(current(), position.xz);
#endif
#ifdef HIGHLIGHTED
    vec3 inward = is_shifted() ? point.normal * -0.5 : face_normal() * -0.25;
    in_highlight = (position + inward - highlight_corner.xyz) * highlight_scale.xyz;
#endif
#ifdef FADING
    uint n = octant();
    vec2 began = vec2(fade_times[n >> 2u][n & 3u], fade_times[2u + (n >> 2u)][n & 3u]);
    fade = (eye.w - began) / FADE_S;
#endif
}
