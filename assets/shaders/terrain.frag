#define VARYING in
#include "frame.glsl"
#include "finishes.glsl"
#include "terrain_varyings.glsl"
#ifndef VERTEX_LIT
#include "shading.glsl"
#endif

uniform sampler3D highlighted;  // the voxels that a tool would change
uniform vec4 highlight_color;

out vec4 color;

#ifdef FADING
// Of the thresholds 0 to 1, a tile that is fading in has those below its progress, and the tile it
// replaces has the rest. So each pixel belongs to exactly one of them.
bool is_faded_away() {
    float threshold = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    bool arrived = threshold < fade.x, left = threshold < fade.y;
    return fade.x < fade.y ? left && !arrived : left || !arrived;
}
#endif

void main() {
#ifdef FAR
    color = far_color;
#else
#ifdef VERTEX_LIT
    Shade shade = Shade(tint, added.rgb, added.a);
#else
    Shade shade = shade_at(Point(
        place.xyz, normal.xyz, paint.rgb, normal.w, place.w, paint.w, traits.z,
        uint(traits.x), traits.y > 0.5));
#endif
    // The bias sharpens it, so that voxels show on level ground.
    color = shaded(texture(atlas, texel_place.xyz, -0.9), texel_place.w, shade);
#endif
#if defined(CUTOUT) && VIEW != HOLES
    if (color.a < 0.49) discard;
#endif
#ifndef TRANSLUCENT
    color.a = 1.0;
#endif
#ifdef HIGHLIGHTED
    float inside = float(all(lessThan(abs(in_highlight - 0.5), vec3(0.5))));
    color = mix(color, vec4(highlight_color.rgb, 1.0), textureLod(highlighted, in_highlight.zyx, 0.0).r * highlight_color.a * inside);
#endif
#ifdef FADING
    if (is_faded_away()) discard;
#endif
#if VIEW == HOLES
    color = vec4(color.r, max(color.g, 0.1), color.b, 1.0);  // never magenta
#endif
}
