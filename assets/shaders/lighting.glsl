// The light that falls on a terrain fragment: sun, sky, lamps and the headlamp.

uniform sampler3D light_box;   // engine/light.py: r is the sky's light and g the lamps'
uniform vec4 light_corner;     // xyz; w: how far the box is trusted, 0 to 1
uniform vec4 light_scale;      // 1 / size

const vec3 LAMP_COLOR = vec3(1.5, 1.02, 0.56);

#ifdef SHADOWS
uniform sampler2DShadow shadow_map0, shadow_map1, shadow_map2;
uniform mat4 shadow_matrix[3];
uniform vec4 shadow_texel;     // xyz: each map's texel, in voxels; w: 1 / its size

float shadow_in(sampler2DShadow map, int n, float beyond) {
    vec3 lifted = place.xyz + facing.xyz * (bias + shadow_texel[n] * 1.8);
    vec3 spot = (shadow_matrix[n] * vec4(lifted, 1.0)).xyz;
    float inside = smoothstep(0.5, 0.42, max(abs(spot.x - 0.5), abs(spot.y - 0.5)));
    vec3 a = vec3(0.7, 0.3, 0.0) * shadow_texel.w, b = vec3(-0.3, 0.7, 0.0) * shadow_texel.w;
    float lit = textureLod(map, spot + a, 0.0) + textureLod(map, spot - a, 0.0)
        + textureLod(map, spot + b, 0.0) + textureLod(map, spot - b, 0.0);
    return mix(beyond, lit / 4.0, spot.z < 1.0 ? inside : 0.0);
}

float sun_reaching() {
    return shadow_in(shadow_map0, 0, shadow_in(shadow_map1, 1, shadow_in(shadow_map2, 2, 1.0)));
}
#endif

// Also gives how much of the sky and of the sun the fragment sees.
vec3 light_here(out float sky, out float sunlit) {
    vec3 offset = place.xyz - eye.xyz;
    float range_sq = dot(offset, offset);

    // A cell and a half from the surface is past the solid cell that the surface lies in.
    vec3 in_box = (place.xyz + facing.xyz * 22.0 - light_corner.xyz) * light_scale.xyz;
    vec2 boxed = textureLod(light_box, in_box.zyx, 0.0).rg;
    float edge = max(length(offset.xz) / 720.0, abs(offset.y) / 380.0);
    boxed = mix(vec2(side.w, 0.0), boxed, light_corner.w * clamp(4.0 - 4.0 * edge, 0.0, 1.0));
    sky = boxed.r * boxed.r;

#ifdef SHADOWS
    sunlit = sun_reaching() * smoothstep(0.2, 0.45, boxed.r);
#else
    sunlit = smoothstep(0.72, 1.0, boxed.r);
#endif
    // Walls that face different ways differ a little even in the shade, so that corners show.
    float upward = 0.8 + dot(facing.xyz, vec3(0.05, 0.22, -0.08)) - 0.05 * abs(facing.x);
    vec3 bounce = sun_light.rgb * 0.09 * (1.0 - facing.y) * max(sun.y, 0.0);
    vec3 light = (sky_light.rgb * upward + bounce) * sky + 0.012 * upward;
    light += LAMP_COLOR * boxed.g * boxed.g * boxed.g * upward;

    vec3 ray = offset * inversesqrt(range_sq);
    float beam = 0.2 + smoothstep(0.72, 0.95, dot(ray, gaze.xyz));
    float slant = 0.35 + 0.65 * abs(dot(ray, facing.xyz));
    light += vec3(1.0, 0.94, 0.82) * gaze.w * beam * slant / (1.0 + range_sq / 50000.0);
    return light * facing.w * facing.w + sun_light.rgb * texel_place.w * sunlit * facing.w;
}

// From linear light to a factor for a display color, with a shoulder so that snow keeps its shape.
vec3 exposed(vec3 light) {
    return sqrt(light * 1.45 / (1.0 + light * 0.36));
}
