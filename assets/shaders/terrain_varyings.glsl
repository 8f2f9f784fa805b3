// Software OpenGL pays for each of these on every triangle, so they are packed tightly.
VARYING vec4 place;         // xyz in the scene; w: 1 on the bed of the sea
VARYING vec4 texel_place;   // xyz; w: how squarely the sun strikes
VARYING vec4 haze;
VARYING vec4 facing;        // xyz: the shading normal; w: ambient occlusion, 1 in the open
flat VARYING vec4 paint;    // a custom color; w: the finish, + 8 if custom, + 16 if natural
flat VARYING vec4 side;     // xyz: the face's normal; w: how much sky it is guessed to see
#ifdef FADING
flat VARYING vec2 fade;     // how far it has faded in, and out
#endif
#ifdef SHADOWS
flat VARYING float bias;    // how far from the surface to look for shadow
#endif
