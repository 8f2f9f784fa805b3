// Reads the nested boxes of sky light that engine/lighting/sky.py makes.
//
// A cell near a wall holds only bounds, from the wall's dark side and its bright one. A line of
// sight never crosses a wall. So the light at the eye is carried along it, and is brought within
// the bounds at the place where it leaves each box, and last at the point that is seen.

uniform sampler3D sky_cells;        // the boxes side by side along x, which is its third axis
uniform vec4 sky_boxes[SKY_BOXES];  // xyz: the middle; w: a cell's width
uniform vec4 first_sky_box;         // x: the smallest that the eye is in

// How many times as far a line of sight could go before it left a box.
float room_in(int box, vec3 sight) {
    vec3 way = vec3(greaterThanEqual(sight, vec3(0.0))) * 2.0 - 1.0;
    vec3 to_faces = (0.5 * SKY_SIZE - 2.0) * sky_boxes[box].w + way * (sky_boxes[box].xyz - eye.xyz);
    vec3 shares = to_faces / (abs(sight) + 1e-3);
    return min(min(shares.x, shares.y), shares.z);
}

// x: the root of the light; yz: how far it leans to the east and to the north.
vec3 carried_into(int box, vec3 light, Point point, float cells_back) {
    vec3 sight = point.place - eye.xyz;
    float cell = sky_boxes[box].w;
    sight *= max(1.0 - cells_back * cell * inversesqrt(dot(sight, sight)), 0.0);
    // Stepping off the surface finds a cell that is sure. In the dark it might step through a wall.
    sight += point.normal * 2.0 * cell * smoothstep(0.03, 0.2, light.x);
    vec3 place = (eye.xyz + sight * min(room_in(box, sight), 1.0) - sky_boxes[box].xyz) / (cell * SKY_SIZE);
    place += vec3(0.5 + float(box), 0.5, 0.5);
    vec4 bounds = textureLod(sky_cells, vec3(place.zy, place.x / float(SKY_BOXES)), 0.0).bgra;
    // Boxes differ a little over how much a window lets in. Within a room, that would show as blotches.
    float slack = float(box > int(first_sky_box.x)) * (1.0 - smoothstep(0.6, 0.9, max(eye_light.w, bounds.x)));
    bounds.xy *= 1.0 + slack * vec2(-0.3, 0.45);
    return vec3(clamp(light.x, bounds.x, bounds.y), bounds.zw * 2.0 - 256.0 / 255.0);
}

vec3 skylight_at(Point point) {
    vec3 sight = point.place - eye.xyz, light = vec3(eye_light.w, 0.0, 0.0);
    int box = int(first_sky_box.x);
#if defined(OUTDOORS) && defined(FAR)
    light.x = 1.0;
#else
#if defined(OUTDOORS)  // from under the open sky, only the boxes that hold the point matter
    vec3 room = vec3(room_in(0, sight), room_in(1, sight), room_in(2, sight));
    box = max(box, int(dot(step(room, vec3(1.0)), vec3(1.0))));
#elif !defined(VERTEX_LIT)
    if (box < SKY_BOXES && room_in(box, sight) > 0.8) light = carried_into(box, light, point, 7.0);
#endif
    const float BLENDING = 1.3;  // the next box takes over as a line of sight's room falls from this to 1
    for (float share = 1.0; box < SKY_BOXES && share > 0.0; box++) {
        light = mix(light, carried_into(box, light, point, 1.5), share);
        share = clamp((BLENDING - room_in(box, sight)) / (BLENDING - 1.0), 0.0, 1.0);
    }
#endif
    // Large cells miss a cave, but its walls know how deep they are.
    light.x = min(light.x, point.guessed_sky + max(2.0 - length(sight) / 500.0, 0.0));
    return light;
}
