// Unpacks the vertices of engine/meshing/blocky/vertices.py and smooth/vertices.py, which document
// their bytes.

in uvec4 corner;
in uvec4 surface;
in vec4 shift;  // a mesh of cubes lacks it, and then none of its vertices `is_shifted`

const uint SLOPE = 6u, SPRITE = 7u;
const uint ON_GROUND = 1u, SHELTERED = 2u;
const uint SHIFTED = 64u;
const float TEXTURE_SIZE = 128.0, SHIFT_STEPS = 1024.0;

uniform sampler2D palette;

uint octant() { return (corner.x >> 7u) * 4u + (corner.y >> 7u) * 2u + (corner.z >> 7u); }
uint face() { return corner.w & 7u; }
float occlusion() { return float(corner.w >> 3u & 3u) / 3.0; }
uint depth_class() { return corner.w >> 5u & 3u; }
bool is_skirt() { return corner.w >= 128u; }
bool is_custom_color() { return surface.y >= 160u; }
#ifdef RIVERS  // see engine/meshing/currents.py
bool has_current() { return surface.y >> 3u == WATER && surface.z != 0u; }
#else
bool has_current() { return false; }
#endif
bool has_smooth_normal() { return face() < SLOPE && surface.z != 0u && !has_current(); }
bool is_shifted() { return has_smooth_normal() && surface.y >= SHIFTED; }
vec3 cell_position() { return vec3(corner.xyz & 127u) + (is_shifted() ? shift.xyz / SHIFT_STEPS : vec3(0.0)); }

uint finish() {
    if (is_custom_color()) return surface.y >= 240u ? GLOWING : surface.y >= 224u ? GLASS : MATTE;
    return surface.y >> 3u & 7u;
}

// How many voxels the top of water is below its cell's. Still water never quite reaches the floor.
float water_shortfall(float cell) {
    if (has_current() && (surface.y & 1u) != 0u) return (8.0 - float(surface.w) / 16.0) * cell;
    return finish() == WATER && face() < SLOPE && !has_smooth_normal() ? min(float(surface.w) / 256.0, 0.9) : 0.0;
}

// In metres a second, along x and z.
vec2 current() {
    float heading = float(surface.z & 31u) * 6.2831853 / 32.0;
    return vec2(sin(heading), cos(heading)) * (float(surface.z >> 5u) - 1.0) * CURRENT_STEP * float(has_current());
}

vec3 axis_of(uint side) { return vec3(equal(uvec3(side >> 1u), uvec3(0u, 1u, 2u))); }

vec3 face_normal() {
    if (face() == SPRITE) return vec3(0.0, 1.0, 0.0);
    if (face() == SLOPE) return normalize(vec3(uvec3(surface.z) / uvec3(9u, 3u, 1u) % 3u) - 1.0);
    return axis_of(face()) * (1.0 - 2.0 * float(face() & 1u));
}

vec3 smooth_normal() {
    vec2 place = (vec2(surface.zw) - 128.0) / 126.0;
    float up = 1.0 - abs(place.x) - abs(place.y);
    place -= sign(place) * max(-up, 0.0);
    return normalize(vec3(place.x, up, place.y));
}

// Which way this corner lies from the middle of its quad.
vec3 outward() {
    if (is_shifted()) return vec3(uvec3(shift.w) >> uvec3(2u, 6u, 10u) & 15u) / 4.0 - 2.0;
    int n = gl_VertexID & 3;
    vec2 side = vec2(n == 1 || n == 2, n >= 2) * 2.0 - 1.0;
    if ((0x26u >> face() & 1u) != 0u) side = side.yx;  // the faces that wind the other way
    vec3 axis = axis_of(face());
    vec3 column = vec3(0.0, axis.z, 1.0 - axis.z), row = vec3(1.0 - axis.x, axis.x, 0.0);
    return (side.x * column + side.y * row) * float(face() < SLOPE);
}

// Texture coordinates and the atlas layer, for a position in voxels.
vec3 texture_place(vec3 position) {
    if (face() == SPRITE) {
        int n = gl_VertexID & 3;
        return vec3(n == 1 || n == 2 ? 0.99 : 0.01, 0.005 + float(surface.w) / 258.0, surface.x);
    }
    vec3 axis = axis_of(face() == SLOPE ? surface.w : is_shifted() ? 2u * (uint(shift.w) & 3u) : face());
    vec2 uv = vec2(mix(position.x, position.z, axis.x), mix(position.y, position.z, axis.y));
    if ((surface.y & 1u) != 0u) uv = uv.yx;
    uv *= 1.0 - vec2(surface.y & 2u, (surface.y & 4u) >> 1u);
    return vec3(uv / TEXTURE_SIZE, surface.x);
}

// White for a textured block.
vec3 custom_color() {
    return is_custom_color() ? texelFetch(palette, ivec2(surface.yx), 0).rgb : vec3(1.0);
}

// Where a tile's vertex is in the scene. Its model matrix holds whole numbers that Panda3D has
// passed through float32 products; rounding makes them exact, so that neighbours meet.
vec3 scene_position(mat4 model, out float cell) {
    cell = floor(model[0].x + 0.5);
    return cell_position() * cell + floor(model[3].xyz + 0.5);
}
