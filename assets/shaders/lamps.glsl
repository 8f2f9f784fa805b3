// The light of lamps, fires and glowing pieces. game/rendering/lamps.py fills these textures.

uniform sampler2D lamp_grid, lamp_list;  // see engine/lighting/grid.py
uniform sampler2D lamp_table;            // a row of three texels for each lamp: a Lamp
uniform sampler2D lamp_atlas;            // see engine/lighting/shadows.py
uniform vec4 moving_lights[4 * MOVING_LIGHTS];
uniform vec4 lights_moving;              // x: how many of those are in use

struct Lamp {
    vec4 place;  // w: how far it reaches
    vec4 light;  // w: the square of the distance at which that has halved
    vec4 map;    // xy: the first texel of its shadow map; z: its size, or 0 if it has none
    vec4 cast_from;  // where it was when that was made
};

Lamp lamp_in_row(int row) {
    vec4 place = texelFetch(lamp_table, ivec2(0, row), 0);
    return Lamp(place, texelFetch(lamp_table, ivec2(1, row), 0), texelFetch(lamp_table, ivec2(2, row), 0), place);
}

// 1 if a lamp's light gets as far as an offset from it, and 0 if not.
float reaches(Lamp lamp, vec3 offset) {
    vec3 folded = offset / (abs(offset.x) + abs(offset.y) + abs(offset.z));
    vec2 spot = folded.xz + (step(0.0, folded.xz) * 2.0 - 1.0) * max(-folded.y, 0.0);
    spot = lamp.map.xy + 0.5 + (0.5 + 0.5 * spot) * (lamp.map.z - 1.0);
    float stopped = textureLod(lamp_atlas, spot / LAMP_ATLAS_SIZE, 0.0).r / LAMP_NEAREST;
    return float(stopped * length(offset) < 1.0);
}

float lamp_shadow(Lamp lamp, vec3 offset, vec3 normal) {
    float texel = length(offset) * 3.6 / lamp.map.z;
    offset += normal * (1.0 + 0.7 * texel);
#ifdef VERTEX_LIT
    return reaches(lamp, offset);
#else
    // The taps lie in the surface's plane, so that it never shades itself. They only darken
    // what is lit, or one that strayed through a wall would bring light back with it.
    if (reaches(lamp, offset) == 0.0) return 0.0;
    vec3 across = normalize(cross(normal, vec3(0.48, 0.64, 0.6))), along = cross(normal, across);
    float angle = TAU * dither(gl_FragCoord.xy), lit = 0.0;
    vec2 tap = vec2(cos(angle), sin(angle)) * (0.8 * texel + 0.025 * length(offset));
    for (int n = 0; n < 6; n++) {
        lit += reaches(lamp, offset + across * tap.x + along * tap.y);
        tap = mat2(-0.68, 0.62, -0.62, -0.68) * tap;
    }
    return max(lit - 2.5, 0.0) / 3.5;
#endif
}

// Adds a lamp's light on a matte surface, and its highlight on a glossy one.
void shine(Lamp lamp, Point point, inout vec3 diffuse, inout vec3 gloss) {
    vec3 offset = point.place - lamp.place.xyz;
    float squared = dot(offset, offset), left = 1.0 - squared / (lamp.place.w * lamp.place.w);
    // A coarse wall may stand a cell in front of the lantern that hangs on it.
    float facing = (0.9 * point.cell - dot(offset, point.normal)) * inversesqrt(squared + point.cell * point.cell);
    facing = point.finish == FOLIAGE || point.finish == GLASS ? 0.35 + 0.5 * abs(facing) : facing;
    if (left <= 0.0 || facing <= 0.0) return;
    vec3 light = lamp.light.rgb * left * left / (1.0 + squared / lamp.light.w);
    if (lamp.map.z > 0.0) light *= lamp_shadow(lamp, point.place - lamp.cast_from.xyz, point.normal);
    diffuse += light * min(facing * (1.45 - 0.45 * facing), 1.0);
#ifndef VERTEX_LIT
    vec3 halfway = normalize(normalize(eye.xyz - point.place) - offset * inversesqrt(squared));
    gloss += light * highlight(point, halfway) * min(4.0 * facing, 1.0);
#endif
}

void shine_lamps(Point point, inout vec3 diffuse, inout vec3 gloss) {
    ivec3 cell = ivec3(floor(point.place / LAMP_CELL)) & (LAMP_GRID - 1);
    int part = int(texelFetch(lamp_grid, ivec2(cell.y * LAMP_GRID.z + cell.z, cell.x), 0).r);
    for (int n = part >> 6; n < (part >> 6) + (part & 63); n++) {
        int row = int(texelFetch(lamp_list, ivec2(n % LAMP_LIST_WIDTH, n / LAMP_LIST_WIDTH), 0).r);
        shine(lamp_in_row(row), point, diffuse, gloss);
    }
}

void shine_moving_lights(Point point, inout vec3 diffuse, inout vec3 gloss) {
    for (int n = 0; n < 4 * int(lights_moving.x); n += 4) {
        Lamp lamp = Lamp(moving_lights[n], moving_lights[n + 1], moving_lights[n + 2], moving_lights[n + 3]);
        shine(lamp, point, diffuse, gloss);
    }
}
