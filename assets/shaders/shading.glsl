// Lights a point. With VERTEX_LIT this runs for each vertex, which software OpenGL needs, and gives
// colors. Otherwise it runs for each pixel, adds shadows and highlights, and gives linear light.

#include "skylight.glsl"
#include "lamps.glsl"
#ifndef VERTEX_LIT
#include "sun_shadow.glsl"
#endif

uniform sampler2D noise, clouds;

const vec3 ABSORPTION = vec3(0.9, 0.42, 0.36);  // by a metre of water, in halvings of a color

struct Lighting {
    vec3 ambient, direct;  // on a matte surface
    vec3 gloss;            // highlights
    float sky;             // the square root of the share of the sky's light that gets here
};

float sunlit_share(Point point, float sky) {
#ifdef VERTEX_LIT
    return smoothstep(0.78, 1.0, sky);
#else
    // A bias along the normal, so that a hill's own steps or facets do not shade it.
    float lift = point.natural ? max(point.cell * (point.stepped ? 1.8 : 0.8), 1.8) : 0.3;
    float lit = point.sunlit * sun_shadow(point.place + point.normal * lift, point.normal) * cloud_shadow(point.place, clouds);
    return lit * mix(smoothstep(0.78, 1.0, sky), smoothstep(0.02, 0.12, sky), effects.w);
#endif
}

// Lamps hardly show in broad daylight, and show less to an eye that is in it.
float lamp_share(float sky) {
    float daylit = max(sky, 0.8 * eye_light.w);
    return 1.0 - 0.88 * daylit * daylit * smoothstep(0.05, 0.33, sky_light.g);
}

vec3 ambient_at(Point point, vec3 sky, float range) {
    // Walls that face different ways differ a little even in the shade, so that corners show.
    float upward = 0.8 + dot(point.normal, vec3(0.05, 0.22, -0.08)) - 0.05 * abs(point.normal.x);
    // Indoors, much of the light has come off sunlit things, and is warmer.
    vec3 bounce = sun_light.rgb * max(sun.y, 0.0) * (0.1 * (1.0 - point.normal.y) + vec3(1.5, 1.15, 0.72) * (1.0 - sky.x));
    bounce += glow.rgb * glow.rgb * glow.w * glow.w * max(0.07 + 0.17 * dot(point.normal, sun.xyz), 0.0) * sun.w;
    float leaning = max(1.0 + dot(sky.yz, point.normal.xz) * (1.25 - sky.x), 0.35);
    vec3 light = (sky_light.rgb * upward + bounce) * sky.x * sky.x * leaning;
#if !defined(FAR) && !defined(OUTDOORS)
    light += eye_light.rgb * upward * (1.0 - smoothstep(0.45, 0.9, sky.x)) / (1.0 + range * range / 90000.0);
#endif
    return light + 0.0035 * upward;
}

Lighting light_at(Point point, vec3 ray, float range) {
    vec3 sky = skylight_at(point);
    Lighting light = Lighting(ambient_at(point, sky, range), vec3(0.0), vec3(0.0), sky.x);
#ifndef OUTDOORS
#ifndef FAR
    shine_moving_lights(point, light.direct, light.gloss);
#endif
#if !defined(VERTEX_LIT) || defined(LAMPLIT_VERTICES)
    shine_lamps(point, light.direct, light.gloss);
#endif
    light.direct *= lamp_share(sky.x);
    light.direct /= 1.0 + 0.3 * max(dot(light.direct, vec3(0.5, 0.35, 0.15)) - 0.5, 0.0);  // or a small room glares

    float beam = 0.2 + smoothstep(0.72, 0.95, dot(ray, gaze.xyz));
    float slant = 0.35 + 0.65 * abs(dot(ray, point.normal));
    light.direct += vec3(1.0, 0.94, 0.82) * gaze.w * beam * slant / (1.0 + range * range / 50000.0);
#endif

    vec3 sunlight = sun_light.rgb * sunlit_share(point, sky.x);
    float sunward = dot(point.normal, sun.xyz);
    if (point.finish == FOLIAGE) sunward = sunward * 0.8 + 0.2;  // leaves let light through
#ifndef VERTEX_LIT
    light.gloss += sunlight * highlight(point, normalize(sun.xyz - ray)) * clamp(6.0 * sunward, 0.0, 1.0);
    if (point.finish == FOLIAGE) sunward += 0.55 * pow(max(dot(ray, sun.xyz), 0.0), 5.0);
    if (point.sea_depth > 0.0) {  // ripples gather the sun into a net of bright lines
        vec2 drift = vec2(eye.w, -eye.w) / 90.0;
        float ripples = textureLod(noise, point.place.xz / 512.0 + drift, 0.0).b;
        ripples -= textureLod(noise, point.place.zx / 512.0 - drift, 0.0).a;
        float clarity = min(point.sea_depth / 12.0, 1.0) / (1.0 + range / 500.0);
        sunward *= 1.0 + clarity * (1.6 * exp2(-abs(ripples) * 26.0) - 0.3);
    }
#endif
    light.direct += sunlight * max(sunward, 0.0);
    return light;
}

// The light that a mirror would show, as far as that can be told without looking at the scene.
vec3 surroundings(vec3 direction, Lighting light) {
#ifdef VERTEX_LIT
    vec3 sky = mix(horizon.rgb, zenith.rgb, sqrt(max(direction.y, 0.0)));
#else
    vec3 sky = sky_color(direction);
#endif
    vec3 ground = vec3(0.13, 0.15, 0.08) * (sky_light.rgb + sun_light.rgb * sun.y);
    vec3 outdoors = mix(ground, sky * sky, smoothstep(-0.12, 0.02, direction.y));
    return mix(light.ambient * 0.6, outdoors, smoothstep(0.5, 1.0, light.sky));
}

// Patches tens of metres wide, so that a hillside is not one flat color from afar.
vec3 weathering(Point point) {
    vec2 place = point.place.xz + point.place.y * 0.5;
#ifdef VERTEX_LIT
    vec2 patches = texelFetch(noise, ivec2(floor(place / 64.0)) & 255, 0).rg - 0.5;
#else  // and others a few paces wide
    vec2 patches = textureLod(noise, place / 16384.0, 0.0).rg - 0.5;
    patches += 0.9 * (textureLod(noise, place.yx / 2048.0, 0.0).gr - 0.5) / (1.0 + point.cell / 16.0);
#endif
    vec3 drying = point.finish == FOLIAGE ? vec3(0.62, 0.16, -0.1) : vec3(0.08, 0.02, -0.06);
    return 1.0 + (patches.x * 0.36 + patches.y * drying) * float(point.natural);
}

// Lays something over what has been worked out so far.
void cover(inout Shade shade, vec3 over, vec3 amount) {
    shade.tint *= 1.0 - amount;
    shade.added = mix(shade.added, over, amount);
}

// There is no haze to see where there is no light.
vec4 lit_haze(vec3 offset, float sky) {
    vec4 haze = haze_at(offset);
    float lit = max(max(sky, eye_light.w), air.z);
    return vec4(haze.rgb * lit, haze.a);
}

#ifdef VERTEX_LIT
vec3 as_result(vec3 color) { return color * sqrt(lens.x); }
#else
vec3 as_result(vec3 color) { return color * color * lens.x; }
#endif

// `shown` is how much of the point's own color gets through the water and the air.
Shade shade_with(Point point, Lighting light, out vec3 shown) {
    vec3 offset = point.place - eye.xyz, ray = normalize(offset);
    vec3 total = (light.ambient * point.open + light.direct) * point.open, gloss = light.gloss;
#ifndef FAR
    if (point.finish == METAL) {
        total = 0.3 * total + 1.7 * surroundings(reflect(ray, point.normal), light) * point.open + gloss;
        gloss = vec3(0.0);
    }
#endif
    vec3 color = point.color * weathering(point);
#ifdef VERTEX_LIT
    Shade shade = Shade(color * (point.finish == GLOWING ? vec3(1.05) : toned(total * lens.x)), vec3(0.0), 0.0);
#else
    vec3 lit = point.finish == GLOWING ? vec3(1.1 + 3.2 * lamp_share(light.sky)) : 0.94 * total * lens.x;
    Shade shade = Shade(color * color * lit, gloss * lens.x, 0.0);
#endif
    shown = vec3(1.0);
#ifndef CLEAR_AIR
    float depth_m = max(point.sea_depth, 0.0) * VOXEL_M;
    shown = exp2(-depth_m * ABSORPTION * (1.0 - air.z * 0.7));
#ifndef VERTEX_LIT
    shown *= shown;
#endif
    cover(shade, as_result(UNDER_WATER ? murk() : deep_water()), 1.0 - shown);
#if defined(TRANSLUCENT) && defined(VERTEX_LIT)
    vec3 normal = faceforward(point.normal, ray, point.normal), mirrored = reflect(ray, normal);
    float grazing = 1.0 - abs(dot(ray, normal));
    shade.opacity = (0.04 + 0.76 * grazing * grazing * grazing * grazing) * light.sky * light.sky;
    vec3 sky = sky_color(vec3(mirrored.x, abs(mirrored.y) + 0.12, mirrored.z)) * 0.92;
    cover(shade, sky, vec3(shade.opacity / mix(0.4, 1.0, shade.opacity)));
#endif
#if VIEW != HOLES
    // Haze lies between the eye and the sea's surface, and not between that and its bed.
    if (depth_m > 0.0 && eye.y > levels.x) offset *= (levels.x - eye.y) / offset.y;
    vec4 haze = lit_haze(offset, light.sky);
    cover(shade, as_result(haze.rgb), vec3(haze.a));
    shade.opacity = mix(shade.opacity, 1.0, haze.a);
    shown *= 1.0 - haze.a;
#endif
#endif
    return shade;
}

Lighting light_at(Point point) {
    vec3 offset = point.place - eye.xyz;
    float range = length(offset);
    return light_at(point, offset / range, range);
}

Shade shade_at(Point point) {
    vec3 shown;
    return shade_with(point, light_at(point), shown);
}
