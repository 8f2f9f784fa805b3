// What the terrain's vertex shader hands to its fragment shader.

#include "point.glsl"

uniform sampler2DArray atlas;

vec4 shaded(vec4 texel, float custom, Shade shade) {
    texel = mix(texel, vec4(1.0, 1.0, 1.0, 0.62), custom);
#ifdef TRANSLUCENT
    texel.a = mix(texel.a, 1.0, shade.opacity);
#endif
    return vec4(texel.rgb * shade.tint + shade.added, texel.a);
}

// Software OpenGL pays for each of these on every triangle, however small.
#if defined(FAR)
VARYING vec4 far_color;
#elif defined(VERTEX_LIT)
VARYING vec4 texel_place;  // w: 1 if the block has a custom color
VARYING vec3 tint;
#ifdef CLEAR_AIR  // too near for haze, and above the sea
const vec4 added = vec4(0.0);
#else
VARYING vec4 added;
#endif
#else
VARYING vec4 texel_place;
VARYING vec4 place;        // w: its depth under the sea
VARYING vec4 normal;       // w: how open it is, for ambient occlusion
flat VARYING vec4 paint;   // w: the guess at its sky light
flat VARYING vec4 traits;  // its finish; 1 if it is natural; its tile's level; the axis that it faces
#endif
#ifdef LAMPLIT  // by each pixel, since one quad may be a whole wall
VARYING vec4 place;        // w: its cell's width
VARYING vec4 normal;       // w: 1 for foliage
VARYING vec3 lamp_tint;    // what the light of lamps is multiplied by
#endif
#if defined(RIVERS) && !defined(FAR)
VARYING vec4 river;        // xy: its current; zw: its place. In the linear pipeline z is 0 for the sea, or 1
#endif
#ifdef HIGHLIGHTED
VARYING vec3 in_highlight;
#endif
#ifdef FADING
flat VARYING vec2 fade;    // how far it has faded in, and out
#endif
