// Lights a point of the terrain. With VERTEX_LIT this runs for each vertex, which software OpenGL
// needs; otherwise it runs for each pixel, and adds shadows, ripples and glints.

uniform sampler2D noise;
uniform sampler3D light_box;   // see engine/lighting/volume.py
uniform vec4 light_corner;     // xyz; w: how far the box is trusted, 0 to 1
uniform vec4 light_scale;      // xyz: 1 / size; w: how far the eye is outdoors, 0 to 1
uniform vec4 fire_lights[FIRE_LIGHTS];  // xyz; w: its power
uniform vec4 fires_lit;                 // x: how many of those are

const vec3 LAMP_COLOR = vec3(2.3, 1.62, 0.92), FIRE_COLOR = vec3(2.9, 0.85, 0.22);

#ifndef VERTEX_LIT
uniform sampler2DShadow shadow_map0, shadow_map1, shadow_map2;
uniform mat4 shadow_matrix[3];
uniform vec4 shadow_texel;     // xyz: each map's texel, in voxels; w: 1 / its size

float shadow_in(Point point, sampler2DShadow map, int n, float beyond) {
    vec3 lifted = point.place + point.normal * (point.shadow_bias + shadow_texel[n] * 1.8);
    vec3 spot = (shadow_matrix[n] * vec4(lifted, 1.0)).xyz;
    float inside = 1.0 - smoothstep(0.42, 0.5, max(abs(spot.x - 0.5), abs(spot.y - 0.5)));
    vec3 a = vec3(0.7, 0.3, 0.0) * shadow_texel.w, b = vec3(-0.3, 0.7, 0.0) * shadow_texel.w;
    float lit = textureLod(map, spot + a, 0.0) + textureLod(map, spot - a, 0.0)
        + textureLod(map, spot + b, 0.0) + textureLod(map, spot - b, 0.0);
    return mix(beyond, lit / 4.0, spot.z < 1.0 ? inside : 0.0);
}
#endif

// How much of the sky's light, of the lamps' and of the sun's reaches a point.
vec3 exposure(Point point) {
    vec2 boxed = vec2(point.guessed_sky, 0.0);
#ifndef FAR
    // A cell and a half from the surface is past the solid cell that the surface lies in.
    vec3 offset = point.place + point.normal * 22.0 - eye.xyz;
    float edge = max(length(offset.xz) / 720.0, abs(offset.y) / 380.0);
    vec3 in_box = (eye.xyz + offset / max(edge, 1.0) - light_corner.xyz) * light_scale.xyz;
    vec4 both = textureLod(light_box, in_box.zyx, 0.0).bgra;
    vec2 sampled = mix(both.xy, both.zw, light_scale.w);
    // Beyond the box, what is below ground is no lighter than where the line of sight left it.
    if (boxed.r < 1.0 && light_corner.w > 0.0) boxed.r = min(boxed.r, sampled.r);
    boxed = mix(boxed, sampled, light_corner.w * clamp(4.0 - 4.0 * edge, 0.0, 1.0));
#endif
#ifdef VERTEX_LIT
    float sunlit = smoothstep(0.72, 1.0, boxed.r);
#else
    float sunlit = shadow_in(point, shadow_map2, 2, 1.0);
    sunlit = shadow_in(point, shadow_map0, 0, shadow_in(point, shadow_map1, 1, sunlit));
    sunlit *= smoothstep(0.2, 0.45, boxed.r);
#endif
    return vec3(boxed.r * boxed.r, boxed.g * boxed.g * boxed.g, sunlit);
}

// Firelight casts no shadows. But embers are lamps too, so where no lamplight gets, it is dimmed.
float firelight(Point point, float lamplit) {
    float light = 0.0;
    for (int n = 0; n < int(fires_lit.x); n++) {
        vec3 toward = fire_lights[n].xyz - point.place;
        float squared = dot(toward, toward) + 1.0, power = fire_lights[n].w;
        float facing = clamp(0.25 + dot(toward, point.normal) * inversesqrt(squared), 0.0, 1.0);
        light += facing * power / (squared + 900.0 + 0.6 * power);
    }
    return light * min(0.45 + 60.0 * lamplit, 1.0);
}

vec3 light_at(Point point, vec3 exposed, vec3 ray, float range) {
    // Walls that face different ways differ a little even in the shade, so that corners show.
    float upward = 0.8 + dot(point.normal, vec3(0.05, 0.22, -0.08)) - 0.05 * abs(point.normal.x);
    vec3 bounce = sun_light.rgb * 0.09 * (1.0 - point.normal.y) * max(sun.y, 0.0);
    vec3 light = (sky_light.rgb * upward + bounce) * exposed.x;
    light += (0.012 + LAMP_COLOR * exposed.y * (1.0 - 0.9 * exposed.x * sun.w)) * upward;
#ifndef FAR
    light += FIRE_COLOR * firelight(point, exposed.y) * (1.0 - 0.75 * exposed.x * sun.w);
#endif

    float beam = 0.2 + smoothstep(0.72, 0.95, dot(ray, gaze.xyz));
    float slant = 0.35 + 0.65 * abs(dot(ray, point.normal));
    light += vec3(1.0, 0.94, 0.82) * gaze.w * beam * slant / (1.0 + range * range / 50000.0);

    float sunward = dot(point.normal, sun.xyz);
    if (point.finish == FOLIAGE) sunward = sunward * 0.8 + 0.2;  // leaves let light through
#ifndef VERTEX_LIT
    if (point.finish == METAL) sunward += pow(max(dot(reflect(ray, point.normal), sun.xyz), 0.0), 16.0);
#endif
    return (light * point.open + sun_light.rgb * max(sunward, 0.0) * exposed.z) * point.open;
}

// Patches tens of metres wide, so that a hillside is not one flat color from afar.
vec3 weathering(Point point) {
    vec2 patches = texture(noise, (point.place.xz + point.place.y * 0.5) / 16384.0).rg - 0.5;
    vec3 drying = point.finish == FOLIAGE ? vec3(0.62, 0.16, -0.1) : vec3(0.08, 0.02, -0.06);
    return 1.0 + (patches.x * 0.36 + patches.y * drying) * float(point.natural);
}

// Lays a color over what has been worked out so far.
void cover(inout Shade shade, vec3 color, vec3 amount) {
    shade.tint *= 1.0 - amount;
    shade.added = mix(shade.added, color, amount);
}

#ifdef TRANSLUCENT
void reflect_sky(inout Shade shade, Point point, vec3 exposed, vec3 ray) {
    vec3 normal = faceforward(point.normal, ray, point.normal);
#ifndef VERTEX_LIT
    vec2 drift = vec2(eye.w, -eye.w) / 180.0;
    vec2 ripple = texture(noise, point.place.xz / 1024.0 + drift).ba - 1.0;
    ripple += texture(noise, point.place.zx / 4096.0 - drift * 0.5).ba;
    if (point.finish == WATER) normal = normalize(normal + vec3(ripple.x, 0.0, ripple.y) * 0.22);
#endif
    vec3 mirrored = reflect(ray, normal);
    float grazing = 1.0 - abs(dot(ray, normal));
    float mirror = (0.04 + 0.76 * grazing * grazing * grazing * grazing) * exposed.x;
    vec3 sky = sky_color(vec3(mirrored.x, abs(mirrored.y) + 0.12, mirrored.z)) * 0.92;
    cover(shade, sky, vec3(mirror / mix(0.4, 1.0, mirror)));
#ifndef VERTEX_LIT
    float glint = pow(max(dot(mirrored, sun.xyz), 0.0), 300.0) * exposed.z * sun_light.g;
    shade.added += glint * sqrt(sun_light.rgb);
    mirror += glint;
#endif
    shade.opacity = min(mirror, 1.0);
}
#endif

Shade shade_at(Point point) {
    vec3 offset = point.place - eye.xyz, exposed = exposure(point);
    float range = length(offset);
    vec3 light = light_at(point, exposed, offset / range, range);
    // From linear light to a factor for a display color, with a shoulder so snow keeps its shape.
    light = point.finish == GLOWING ? vec3(1.05) : sqrt(light * 1.45 / (1.0 + light * 0.36));
    Shade shade = Shade(point.color * light * weathering(point), vec3(0.0), 0.0);

#ifndef CLEAR_AIR
    float depth_m = max(point.sea_depth, 0.0) * VOXEL_M;
    cover(shade, deep_water(), 1.0 - exp2(-depth_m * vec3(0.9, 0.42, 0.36) * (1.0 - air.z * 0.8)));
#ifdef TRANSLUCENT
    reflect_sky(shade, point, exposed, offset / range);
#endif
#if VIEW != HOLES
    // Haze lies between the eye and the sea's surface, and not between that and its bed.
    if (depth_m > 0.0 && eye.y > sea_level.x) offset *= (sea_level.x - eye.y) / offset.y;
    vec4 haze = haze_at(offset);
    cover(shade, haze.rgb * mix(sqrt(point.guessed_sky), 1.0, max(haze.a, air.z)), vec3(haze.a));
    shade.opacity = mix(shade.opacity, 1.0, haze.a);
#endif
#endif
    return shade;
}
