#define VARYING in
#include "frame.glsl"
#include "finishes.glsl"
#include "terrain_varyings.glsl"

uniform sampler3D highlighted;  // the voxels that a tool would change
uniform vec4 highlight_color;

#ifdef FADING
// Of the thresholds 0 to 1, a tile that is fading in has those below its progress, and the tile it
// replaces has the rest. So each pixel belongs to exactly one of them.
bool is_faded_away() {
    float threshold = dither(gl_FragCoord.xy);
    bool arrived = threshold < fade.x, left = threshold < fade.y;
    return fade.x < fade.y ? left && !arrived : left || !arrived;
}
#endif

float highlighting() {
#ifdef HIGHLIGHTED
    float inside = float(all(lessThan(abs(in_highlight - 0.5), vec3(0.5))));
    return inside * textureLod(highlighted, in_highlight.zyx, 0.0).r * highlight_color.a;
#else
    return 0.0;
#endif
}

#if defined(VERTEX_LIT)
#include "terrain_vertex_lit.glsl"
#elif defined(TRANSLUCENT)
#include "terrain_translucent.glsl"
#else
#define DEFERRED
#include "terrain_deferred.glsl"
#endif

void main() {
#ifdef FAR
    vec4 texel = vec4(1.0);
#else
    vec4 texel = texture(atlas, texel_place.xyz, -0.9);  // the bias keeps voxels visible on level ground
#endif
#if defined(CUTOUT) && !defined(FAR) && VIEW != HOLES
    if (texel.a < 0.49 && texel_place.w < 0.5) discard;
#endif
    vec4 color = pixel_of(texel);
#ifdef FADING  // only now: a pixel whose neighbours are discarded cannot choose a mipmap for its ripples
    if (is_faded_away()) discard;
#endif
#if defined(HIGHLIGHTED) && !defined(DEFERRED)
    color = mix(color, vec4(to_target(highlight_color.rgb), 1.0), highlighting());
#endif
#if VIEW == HOLES && !defined(DEFERRED)
    color = vec4(color.r, max(color.g, 0.1), color.b, 1.0);  // never magenta
#endif
    p3d_FragData[0] = color;
}
