#include "frame.glsl"

in vec3 tint;
out vec4 color;

// Above `low`, an alpha of 0 tells pass_antialias.frag that earlier frames had no bird here.
void main() { color = vec4(tint, 1.0 - lens.y); }
