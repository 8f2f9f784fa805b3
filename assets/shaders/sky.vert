// The sky is a grid over the whole picture, fine enough for its gradient to be worked out here.
#include "frame.glsl"

uniform mat4 p3d_ProjectionMatrix;
uniform mat4 p3d_ViewMatrixInverse;

uniform vec4 lowest_sky;

in vec4 p3d_Vertex;
flat out vec4 abyss;  // a: how much of it the haze leaves
out vec3 direction;
out vec3 clear_sky;
out vec3 cloud_glow;
out vec3 cloud_place;  // z: how much clouds show this near the horizon
out float sea_nearness;  // the view distance over the distance to the sea's surface

void main() {
    gl_Position = vec4(p3d_Vertex.xy, 1.0, 1.0);
    vec2 slope = p3d_Vertex.xy / vec2(p3d_ProjectionMatrix[0][0], p3d_ProjectionMatrix[1][1]);
    direction = normalize(mat3(p3d_ViewMatrixInverse) * vec3(slope, -1.0));
#if VIEW != HOLES
    if (direction.y < lowest_sky.x) gl_Position.z = 1.001;  // clipped: the ground is certain to hide it
#endif
    vec3 off_sun = direction - sun.xyz;
    float halo = (0.12 + sun.w * 0.26) / (1.0 + dot(off_sun, off_sun) * 160.0) * smoothstep(0.0, 0.04, direction.y);
    clear_sky = UNDER_WATER && direction.y < 0.05 ? murk() : sky_color(direction) + halo * sqrt(sun_light.rgb);
    cloud_place.xy = direction.xz / (abs(direction.y) + 0.12) * 0.085 + vec2(eye.w / 2400.0, 0.3);
    cloud_place.z = 0.92 * smoothstep(0.02, 0.26, direction.y);
    // A low sun lights the clouds from below, most of all those near it.
    cloud_glow = glow.rgb * glow.w * glow.w * (0.16 + 0.75 / (1.0 + dot(off_sun, off_sun) * 3.0)) * sun.w;
    abyss = vec4(deep_water(), exp2(-0.7 * air.x * air.y));
    float height = eye.y - levels.x;
    sea_nearness = height > 0.0 ? air.w * air.x * -direction.y / (height * max(length(direction.xz), 0.01)) : 0.0;
}
