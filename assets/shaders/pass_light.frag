// Lights what the opaque pass has recorded.
#include "frame.glsl"
#include "screen.glsl"
#include "finishes.glsl"
#include "point.glsl"
#include "g_buffer.glsl"
#include "shading.glsl"

uniform sampler2D scene_traits, occlusion;
uniform vec4 highlight_color;

in vec2 spot;
out vec4 color;

// A blur that keeps to the pixel's own surface.
vec2 blurred_occlusion(float depth, vec3 normal) {
    ivec2 first = (ivec2(gl_FragCoord.xy) >> 1) - 1, last = textureSize(occlusion, 0) - 1;
    float slant = abs(dot(normal, ray_through(spot))), depth_m = depth * VOXEL_M;
    float tolerance = depth_m * (0.004 + 4.0 * lens.w / max(slant, 0.03));
    vec3 sum = vec3(0.0);
    for (int n = 0; n < 16; n++) {
        vec3 tap = texelFetch(occlusion, clamp(first + ivec2(n & 3, n >> 2), ivec2(0), last), 0).rgb;
        float apart = (tap.b - depth_m) / tolerance;
        sum += vec3(tap.rg, 1.0) / (1.0 + apart * apart * apart * apart);
    }
    return sum.xy / sum.z;
}

// How sharply the surface curves away, within a fifth of a voxel.
float convexity(float depth) {
    float voxel = 1.0 / (depth * lens.w), curve = 0.0;  // in pixels
    vec2 reach = max(0.2 * voxel, 1.0) / vec2(textureSize(scene_depth, 0));
    for (int axis = 0; axis < 2; axis++) {
        vec2 aside = reach * vec2(1 - axis, axis);
        vec3 turn = textureLod(scene_surface, spot + aside, 0.0).xyz - textureLod(scene_surface, spot - aside, 0.0).xyz;
        bool joined = abs(depth_at(spot + aside) - depth_at(spot - aside)) < 1.5;
        // The sky records no normal, so `turn` may be NaN beside it.
        if (joined) curve += dot(turn, normalize(axis == 0 ? view_right.xyz : view_up.xyz));
    }
    return clamp(curve, 0.0, 0.7) * smoothstep(1.5, 5.0, voxel);
}

// Air scatters most light forwards. Mist shows it best, and so does the dust of a dark room.
vec3 shafts(float sunlit_m) {
    float toward = dot(normalize(ray_through(spot)), sun.xyz);
    float forwards = 0.06 + 0.16 / pow(1.14 - toward, 1.15);
    float density = 0.0005 + 0.0085 * sky_light.w * sky_light.w + 0.04 * max(1.0 - 1.3 * eye_light.w, 0.0);
    vec3 tint = UNDER_WATER ? vec3(0.1, 0.5, 0.6) : vec3(1.0);
    return sun_light.rgb * tint * forwards * 0.3 * (1.0 - exp(-sunlit_m * density / 0.3)) * lens.x;
}

// Up close each voxel has slightly rounded edges and a tilt of its own, and more so in the ground.
void roughen(inout Point point, uint axis) {
    float pixel = distance(point.place, eye.xyz) * lens.w;  // in voxels
    vec3 in_face = vec3(notEqual(uvec3(axis), uvec3(0u, 1u, 2u)));
    float shows = effects.y * float(axis != NO_AXIS && point.cell == 1.0) * (1.0 - smoothstep(0.35, 1.0, pixel));
    vec3 within = fract(point.place) - 0.5;
    vec3 edge = smoothstep(0.36 - 0.5 * pixel, 0.5, abs(within)) * in_face * (1.0 - smoothstep(0.1, 0.35, pixel));
    vec3 own = hash(mod(floor(point.place + 0.5 * (1.0 - in_face)), 512.0)) - 0.5;
    float crumbly = point.natural ? (point.normal.y > 0.93 ? clamp(sun.y, 0.12, 0.4) : 1.0) : 0.06;
    point.normal = normalize(point.normal + shows * (0.15 * edge * sign(within) + 0.55 * crumbly * own));
    point.color *= 1.0 + shows * (0.14 * crumbly * own.x - 0.018 * max(max(edge.x, edge.y), edge.z));
}

// Looks a hand's breadth towards the sun, through the depth buffer, for grass and crumbs.
float contact_shadow(Point point, float depth) {
    const int STEPS = 6;
    float pixel = depth * lens.w, stride = 1.5 + pixel, hidden = 0.0, first = dither(gl_FragCoord.xy);
    vec3 start = point.place - eye.xyz + point.normal * (point.natural ? 1.5 * point.cell : 0.3 + pixel);
    for (int n = 0; n < STEPS; n++) {
        vec3 tap = project(start + sun.xyz * stride * (float(n) + first));
        float behind = tap.z - depth_at(tap.xy);
        hidden += float(behind > 0.3 + pixel && behind < 4.0 + 5.0 * pixel && all(lessThan(abs(tap.xy - 0.5), vec2(0.5))));
    }
    return 1.0 - 0.8 * min(0.6 * hidden, 1.0) * (1.0 - smoothstep(1.0, 2.2, pixel)) * effects.w;
}

vec3 lit_surface(vec4 own, vec3 normal, float depth, float open) {
    Traits traits = unpacked_traits(texelFetch(scene_traits, ivec2(gl_FragCoord.xy), 0));
    Point point = Point(
        eye.xyz + ray_through(spot) * depth, normal, own.rgb, traits.open, own.a, traits.guessed_sky,
        float(1u << traits.level), 1.0, traits.finish, traits.natural, traits.axis != NO_AXIS);
    point.sunlit = contact_shadow(point, depth);
    roughen(point, traits.axis);
    // The shore is wet, and darker, to a little above the sea.
    point.color *= 1.0 - 0.2 * smoothstep(-3.5, -1.5, own.a) * (1.0 - smoothstep(0.0, 12.0, own.a));
    Lighting light = light_at(point);
    float edge = effects.y > 0.0 && depth * lens.w < 0.7 ? 0.6 * convexity(depth) : 0.0;
    light.ambient *= open * (1.0 + edge);
    // Corners are shaded a little even in direct light, which makes up for their lack of bounce.
    light.direct *= mix(1.0, open * (1.0 + edge), 0.4);
    vec3 shown;
    Shade shade = shade_with(point, light, shown);
    vec3 lit = mix(shade.tint + shade.added, to_target(highlight_color.rgb), traits.highlighted);
    return VIEW == HOLES ? max(lit, vec3(0.0, 0.1, 0.0)) : lit;  // never magenta
}

void main() {
    vec4 own = texelFetch(scene_color, ivec2(gl_FragCoord.xy), 0);
    float depth = depth_at(spot);
    vec3 normal = is_sky(depth) ? gaze.xyz : normalize(textureLod(scene_surface, spot, 0.0).xyz - 0.5);
#if defined(AMBIENT_OCCLUSION) || defined(LIGHT_SHAFTS)
    vec2 blurred = blurred_occlusion(depth, normal);
#else
    const vec2 blurred = vec2(1.0, 0.0);
#endif
    color = vec4(shafts(blurred.g) + (is_sky(depth) ? own.rgb : lit_surface(own, normal, depth, blurred.r)), 1.0);
}
