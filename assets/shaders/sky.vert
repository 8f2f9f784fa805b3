uniform mat4 p3d_ProjectionMatrix;
uniform mat4 p3d_ViewMatrixInverse;

in vec4 p3d_Vertex;
out vec3 ray;

void main() {
    gl_Position = vec4(p3d_Vertex.xy, 1.0, 1.0);
    vec2 slope = p3d_Vertex.xy / vec2(p3d_ProjectionMatrix[0][0], p3d_ProjectionMatrix[1][1]);
    ray = mat3(p3d_ViewMatrixInverse) * vec3(slope, -1.0);
}
