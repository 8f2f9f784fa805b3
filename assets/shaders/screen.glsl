// The picture of all that is opaque, and the way between its pixels and the scene.

uniform sampler2D scene_color;
uniform sampler2D scene_surface;  // rgb: the normal; a: PLAIN, SEA_BED or MIRROR
uniform sampler2D scene_depth;
uniform vec4 view_right, view_up;  // xyz: from the picture's middle to its edge at a depth of 1; w: the jitter

// To a pixel, with a length of 1 along the gaze.
vec3 ray_through(vec2 spot) {
    vec2 across = 2.0 * spot - 1.0 + vec2(view_right.w, view_up.w);
    return gaze.xyz + across.x * view_right.xyz + across.y * view_up.xyz;
}

// The inverse, for any view. z is the depth along its gaze.
vec3 project(vec3 offset, vec3 forward, vec3 right, vec3 up) {
    float depth = dot(offset, forward);
    vec2 across = vec2(dot(offset, right) / dot(right, right), dot(offset, up) / dot(up, up)) / depth;
    return vec3(0.5 + 0.5 * across, depth);
}

vec3 project(vec3 offset) {
    return project(offset, gaze.xyz, view_right.xyz, view_up.xyz) - 0.5 * vec3(view_right.w, view_up.w, 0.0);
}

float linear_depth(float stored) { return NEAR * FARTHEST / (FARTHEST - stored * (FARTHEST - NEAR)); }

float stored_depth(float depth) { return (1.0 - NEAR / depth) * FARTHEST / (FARTHEST - NEAR); }

float depth_at(vec2 spot) { return linear_depth(textureLod(scene_depth, spot, 0.0).r); }

bool is_sky(float depth) { return depth > 0.9 * FARTHEST; }

// How far a place in the picture is from its border, from 0 there to 1. The sides are let out a
// little, or a lake's reflection would end in a bright strip.
float inside_picture(vec3 spot) {
    vec2 margin = smoothstep(vec2(-0.08, 0.0), vec2(0.0, 0.12), 0.5 - abs(spot.xy - 0.5));
    return margin.x * margin.y * float(spot.z > NEAR);
}

// What a ray meets, as far as the picture shows it. a: how sure that is.
vec4 trace_reflection(vec3 start, vec3 way) {
    float stride = (1.0 + 0.012 * length(start)) * (1.0 + 0.55 * dither(gl_FragCoord.xy)), gone = 0.0;
    for (int n = 0; n < 16; n++) {
        vec3 spot = project(start + way * (gone + stride));
        if (inside_picture(spot) == 0.0) break;
        if (spot.z > depth_at(spot.xy)) {
            float near = gone, far = gone + stride;
            for (int halving = 0; halving < 4; halving++) {
                vec3 middle = project(start + way * 0.5 * (near + far));
                if (middle.z > depth_at(middle.xy)) { far = 0.5 * (near + far); spot = middle; }
                else near = 0.5 * (near + far);
            }
            // Else it has only passed behind something.
            if (spot.z - depth_at(spot.xy) < 0.35 * stride + 0.03 * spot.z) {
                return vec4(textureLod(scene_color, spot.xy, 0.0).rgb, inside_picture(spot));
            }
        }
        gone += stride;
        stride *= 1.55;
    }
    // Far hills and the sky lie in the ray's own direction.
    vec3 spot = project(way * FARTHEST);
    bool beyond = depth_at(spot.xy) > dot(start + way * gone, gaze.xyz);
    return vec4(min(textureLod(scene_color, spot.xy, 0.0).rgb, 3.0), inside_picture(spot) * float(beyond));
}
