// Widens a segment into a quad on the screen.
uniform mat4 p3d_ModelViewMatrix;
uniform mat4 p3d_ProjectionMatrix;
uniform float hidden;

in vec4 start;  // w: 0 for a corner at the start, and 1 at the end
in vec4 end;    // w: the side that the corner is on
in vec4 ink;
in vec4 style;  // x: the width, as a share of the picture's height; y: the opacity where hidden
flat out float has_rim;
out vec4 tint;
out vec2 from_middle;

const float NEAREST = 1.0;
const float TOWARDS_THE_EYE = 0.99;  // so that it wins where it lies on a surface

vec4 projected(vec3 place) {
    vec3 seen = (p3d_ModelViewMatrix * vec4(place, 1.0)).xyz;
    return p3d_ProjectionMatrix * vec4(seen * TOWARDS_THE_EYE, 1.0);
}

void main() {
    vec4 a = projected(start.xyz), b = projected(end.xyz);
    if (max(a.w, b.w) < NEAREST) {
        a = b = vec4(0.0, 0.0, 2.0, 1.0);
    } else if (a.w < NEAREST) {
        a = mix(a, b, (NEAREST - a.w) / (b.w - a.w));
    } else if (b.w < NEAREST) {
        b = mix(b, a, (NEAREST - b.w) / (a.w - b.w));
    }
    vec2 to_square = vec2(abs(p3d_ProjectionMatrix[1][1] / p3d_ProjectionMatrix[0][0]), 1.0);
    bool is_dot = start.xyz == end.xyz;
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * to_square + vec2(1e-7, 0.0));
    vec2 corner = vec2(2.0 * start.w - 1.0, end.w);
    vec2 offset = corner.x * along + corner.y * vec2(-along.y, along.x);
    gl_Position = mix(a, b, start.w);
    gl_Position.xy += offset * style.x / to_square * gl_Position.w;
    tint = vec4(ink.rgb, ink.a * mix(1.0, style.y, hidden));
    has_rim = float(is_dot);
    from_middle = corner * vec2(is_dot, 1.0);
}
