// The sun's shadows: from the maps of game/rendering/shadows.py, and from the clouds.

uniform sampler2DShadow shadow_map0, shadow_map1, shadow_map2, shadow_map3;
uniform mat4 shadow_matrix[4];
uniform vec4 shadow_texel;  // each map's, in voxels
uniform vec4 cloud_shift;   // xy: where the scene's origin is in the clouds' texture

// xyz: a place in a map; w: how far that is inside it, from 0 at its edge to 1.
vec4 spot_in(int map, vec3 place) {
    vec3 spot = (shadow_matrix[map] * vec4(place, 1.0)).xyz;
    float inside = 1.0 - smoothstep(0.42, 0.5, max(abs(spot.x - 0.5), abs(spot.y - 0.5)));
    return vec4(spot, spot.z < 1.0 ? inside : 0.0);
}

// The taps turn from pixel to pixel and from frame to frame, so anti-aliasing makes them many.
float filtered(sampler2DShadow map, vec3 spot, float texels) {
    float turn = TAU * dither(gl_FragCoord.xy);
    vec3 a = vec3(cos(turn), sin(turn), 0.0) * texels / SHADOW_SIZE, b = 0.55 * vec3(-a.y, a.x, 0.0);
    return (textureLod(map, spot + a, 0.0) + textureLod(map, spot - a, 0.0)
        + textureLod(map, spot + b, 0.0) + textureLod(map, spot - b, 0.0)) / 4.0;
}

// Blends in one map. `left` is the weight that the nearer ones have not used.
void consult(sampler2DShadow map, int n, vec3 place, vec3 normal, inout float lit, inout float left) {
    vec4 spot = spot_in(n, place + normal * shadow_texel[n] * 2.1);
    if (left * spot.w > 0.0) lit += left * spot.w * filtered(map, spot.xyz, 1.5);
    left *= 1.0 - spot.w;
}

// The nearer maps hold only what is close. The widest holds the mountains.
float mountain_shadow(vec3 place, vec3 normal, float covered_by_nearer) {
    vec4 spot = spot_in(3, place + normal * shadow_texel[3] * 2.0 + sun.xyz * 10000.0 * covered_by_nearer);
    return mix(1.0, filtered(shadow_map3, spot.xyz, 1.5), spot.w);
}

float sun_shadow(vec3 place, vec3 normal) {
    if (effects.w == 0.0) return 1.0;
    float lit = 0.0, left = 1.0;
    consult(shadow_map0, 0, place, normal, lit, left);
    consult(shadow_map1, 1, place, normal, lit, left);
    consult(shadow_map2, 2, place, normal, lit, left);
    return (lit + left) * mountain_shadow(place, normal, 1.0 - left);
}

// They are fainter near the eye, so that the colors of a build stay true.
float cloud_shadow(vec3 place, sampler2D clouds) {
    vec2 under = place.xz - sun.xz * (place.y - levels.x) / max(sun.y, 0.3);
    float cover = textureLod(clouds, under / CLOUD_PERIOD + cloud_shift.xy, 0.0).r;
    return 1.0 - cover * effects.z * mix(0.25, 0.75, smoothstep(600.0, 3500.0, distance(place, eye.xyz)));
}
