// A pixel of terrain at `low`. All but the light of lamps has been worked out for the vertices.

#ifdef LAMPLIT
#include "lamps.glsl"
#endif

#if defined(RIVERS) && !defined(FAR)
#include "ripples.glsl"
uniform sampler2D noise;
#endif

out vec4 p3d_FragData[1];

// Light adds up in the squares of colors.
vec3 with_lamps(vec3 lit) {
#ifdef LAMPLIT
    Point point = point_of(place.xyz, normal.xyz, vec3(1.0), normal.w > 0.5 ? FOLIAGE : MATTE);
    point.cell = place.w;
    vec3 light = vec3(0.0), gloss = light;
    shine_lamps(point, light, gloss);
    light *= lens.x;
    return sqrt(lit * lit + lamp_tint * lamp_tint * 1.3 * light / (1.0 + 0.8 * max(max(light.r, light.g), light.b)));
#else
    return lit;
#endif
}

vec4 pixel_of(vec4 texel) {
#ifdef FAR
    vec4 color = vec4(with_lamps(far_color.rgb), far_color.a);
#else
#ifdef RIVERS
    vec4 ripples = river_ripples(noise, river.zw, river.xy);
    texel.rgb *= 1.0 + 0.9 * ripples.b * min(length(river.xy) / CURRENT_STEP, 1.0);
    texel = mix(texel, vec4(0.95, 0.98, 1.0, 0.95), river_foam(ripples, river.xy));
#endif
    vec4 color = shaded(texel, texel_place.w, Shade(with_lamps(tint), added.rgb, added.a));
#endif
#ifndef TRANSLUCENT
    color.a = 1.0;
#endif
    return color;
}
