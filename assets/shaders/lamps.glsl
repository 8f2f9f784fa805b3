// The light of lamps, fires and glowing pieces. game/rendering/lamps.py fills these textures.

uniform sampler2D lamp_grid, lamp_list;  // see engine/lighting/grid.py
uniform sampler2D lamp_table;            // a row of three texels for each lamp: its place, light and map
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

// The distance to a point, over that to the first thing in the light's way. Over 1 is shadow.
float overshoot(Lamp lamp, vec3 offset) {
    vec3 folded = offset / (abs(offset.x) + abs(offset.y) + abs(offset.z));
    vec2 spot = folded.xz + (step(0.0, folded.xz) * 2.0 - 1.0) * max(-folded.y, 0.0);
    spot = lamp.map.xy + 0.5 + (0.5 + 0.5 * spot) * (lamp.map.z - 1.0);
    return textureLod(lamp_atlas, spot / LAMP_ATLAS_SIZE, 0.0).r / LAMP_NEAREST * length(offset);
}

float reaches(Lamp lamp, vec3 offset) { return float(overshoot(lamp, offset) < 1.0); }

float lamp_shadow(Lamp lamp, vec3 offset, vec3 normal) {
    float texel = length(offset) * 3.6 / lamp.map.z;
    offset += normal * (1.0 + 0.7 * texel);
#ifdef VERTEX_LIT
    return reaches(lamp, offset);
#else
    // The taps lie in the surface's plane, so that it never shades itself. They only darken
    // what is lit, or one that strayed through a wall would bring light back with it.
    if (reaches(lamp, offset) == 0.0) return 0.0;
    const int TAPS = 10;
    const float LAMP_WIDTH = 11.0;
    vec3 across = normalize(cross(normal, vec3(0.48, 0.64, 0.6))), along = cross(normal, across);
    float turn = dither(gl_FragCoord.xy), widest = 1.5 * texel + 0.07 * length(offset), hidden = 0.0;
    vec2 way = vec2(cos(TAU * turn), sin(TAU * turn));
    for (int n = 0; n < TAPS; n++) {
        float radius = widest * (float(n) + 0.5) / float(TAPS);
        way = mat2(-0.7374, 0.6755, -0.6755, -0.7374) * way;
        // A shadow's edge is the softer, the farther it falls from what casts it.
        float beyond = overshoot(lamp, offset + (across * way.x + along * way.y) * radius) - 1.0;
        float penumbra = (LAMP_WIDTH + 6.0 * texel) * beyond;
        hidden += smoothstep(0.6, 1.2, penumbra / radius);
    }
    // A ring of near taps rounds off the steps that the map's texels leave in a hard edge.
    const int NEAR_TAPS = 6;
    float stepped = 0.0;
    for (int n = 0; n < NEAR_TAPS; n++) {
        way = mat2(0.5, 0.866, -0.866, 0.5) * way;
        stepped += 1.0 - reaches(lamp, offset + (across * way.x + along * way.y) * texel * (0.55 + 0.6 * float(n & 1)));
    }
    return (1.0 - smoothstep(0.0, 0.45, hidden / float(TAPS))) * (1.0 - smoothstep(0.0, 0.55, stepped / float(NEAR_TAPS)));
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
