/* The shaded volume renderer, dvr.viz, with a thread for each ray. Rays march in index space. */
#include "vec3.h"

/* The program's inputs that no workload changes. */
constexpr Vec3 EYE = {330, -520, 210};
constexpr float FIELD_OF_VIEW = 26, DEPTH = 200, THRESHOLD = 1150, SOLID = 2100, DENSITY = 0.35f;

struct Volume {
    int nx, ny, nz;
    Vec3 origin, to_index[3];
};

struct View {
    Vec3 eye, forward, right, down, light;
    float pitch, near, far, step;
    int width, height;
};

struct alignas(16) Pixel {
    Vec3 rgb;
    float alpha;
};

struct Taps {
    float weight[4];
};

ANYWHERE Taps spline(float f)
{
    float g = 1 - f;
    return {{g * g * g * (1.0f / 6), f * f * (0.5f * f - 1) + 2.0f / 3, g * g * (0.5f * g - 1) + 2.0f / 3,
             f * f * f * (1.0f / 6)}};
}

ANYWHERE Taps spline_slope(float f)
{
    float g = 1 - f;
    return {{-0.5f * g * g, f * (1.5f * f - 2), g * (2 - 1.5f * g), 0.5f * f * f}};
}

struct Probe {
    float value;
    Vec3 gradient;
};

/* In index space. The compiler drops whichever half a caller does not use. */
ANYWHERE Probe probe(const short *__restrict__ samples, const Volume &volume, Vec3 p)
{
    int x = (int)p.x, y = (int)p.y, z = (int)p.z;
    Taps wx = spline(p.x - x), wy = spline(p.y - y), wz = spline(p.z - z);
    Taps dx = spline_slope(p.x - x), dy = spline_slope(p.y - y), dz = spline_slope(p.z - z);
    Probe sum = {};
#pragma unroll
    for (int k = 0; k < 4; k++) {
        float plane = 0, plane_dx = 0, plane_dy = 0;
#pragma unroll
        for (int j = 0; j < 4; j++) {
            const short *taps = samples + (((z - 1 + k) * volume.ny + y - 1 + j) * volume.nx + x - 1);
            float row = 0, row_dx = 0;
#pragma unroll
            for (int i = 0; i < 4; i++) {
                row += wx.weight[i] * taps[i];
                row_dx += dx.weight[i] * taps[i];
            }
            plane += wy.weight[j] * row;
            plane_dx += wy.weight[j] * row_dx;
            plane_dy += dy.weight[j] * row;
        }
        sum.value += wz.weight[k] * plane;
        sum.gradient += Vec3{wz.weight[k] * plane_dx, wz.weight[k] * plane_dy, dz.weight[k] * plane};
    }
    return sum;
}

ANYWHERE bool is_inside(const Volume &volume, Vec3 p)
{
    return p.x > 1 && p.y > 1 && p.z > 1 && p.x < volume.nx - 2 && p.y < volume.ny - 2 && p.z < volume.nz - 2;
}

ANYWHERE Vec3 index_offset(const Volume &volume, Vec3 offset)
{
    return {dot(volume.to_index[0], offset), dot(volume.to_index[1], offset), dot(volume.to_index[2], offset)};
}

ANYWHERE Vec3 shade(Vec3 gradient, float level, Vec3 light, Vec3 halfway)
{
    Vec3 normal = -1 / (length(gradient) + 10) * gradient;
    float diffuse = fmaxf(0, dot(normal, light)), s = fmaxf(0, dot(normal, halfway));
    float s5 = (s * s) * (s * s) * s, shine = 0.4f * (s5 * s5) * (s5 * s5);
    Vec3 thin = {0.9f, 0.25f, 0.2f}, thick = {1, 0.95f, 0.8f};
    return (0.25f + 0.75f * diffuse) * (thin + level * (thick - thin)) + Vec3{shine, shine, shine};
}

ANYWHERE Pixel cast_ray(const short *__restrict__ samples, const Volume &volume, const View &view, int x, int y)
{
    Vec3 across = (x - 0.5f * (view.width - 1)) * view.right + (y - 0.5f * (view.height - 1)) * view.down;
    Vec3 direction = normalize(view.forward + view.pitch * across), halfway = normalize(view.light - direction);
    Vec3 start = index_offset(volume, view.eye - volume.origin), slope = index_offset(volume, direction);
    Vec3 rgb = {};
    float clear = 1;
    for (float t = view.near; t <= view.far && clear >= 0.01f; t += view.step) {
        Vec3 p = start + t * slope;
        if (!is_inside(volume, p))
            continue;
        float value = probe(samples, volume, p).value;
        if (value <= THRESHOLD)
            continue;
        float level = fminf(1, (value - THRESHOLD) * (1 / (SOLID - THRESHOLD)));
        float alpha = 1 - powf(1 - DENSITY * level, view.step);
        Vec3 g = probe(samples, volume, p).gradient;
        Vec3 gradient = g.x * volume.to_index[0] + g.y * volume.to_index[1] + g.z * volume.to_index[2];
        rgb += clear * alpha * shade(gradient, level, view.light, halfway);
        clear *= 1 - alpha;
    }
    return {rgb, 1 - clear};
}

__global__ void render(Pixel *__restrict__ picture, const short *__restrict__ samples, Volume volume, View view)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < view.width && y < view.height)
        picture[y * view.width + x] = cast_ray(samples, volume, view, x, y);
}

static Vec3 to_vec3(const double *v)
{
    return {(float)v[0], (float)v[1], (float)v[2]};
}

static Volume describe(const Nrrd &file)
{
    if (file.spaceDim != 3)
        fail("The volume lacks its orientation");
    Volume volume = {
        (int)file.axis[0].size, (int)file.axis[1].size, (int)file.axis[2].size, to_vec3(file.spaceOrigin), {}};
    for (int a = 0; a < 3; a++) {
        Vec3 normal =
            cross(to_vec3(file.axis[(a + 1) % 3].spaceDirection), to_vec3(file.axis[(a + 2) % 3].spaceDirection));
        volume.to_index[a] = 1 / dot(normal, to_vec3(file.axis[a].spaceDirection)) * normal;
    }
    return volume;
}

static View aim_camera(const Job &job)
{
    View view;
    view.width = job.integer("-width");
    view.height = job.integer("-height");
    view.step = job.real("-step");
    view.eye = EYE;
    view.forward = normalize(-1 * EYE);
    view.right = normalize(cross(view.forward, {0, 0, 1}));
    view.down = cross(view.forward, view.right);
    view.light = normalize(-1 * view.forward - 0.7f * view.down - 0.5f * view.right);
    view.pitch = 2 * tanf(FIELD_OF_VIEW * (float)M_PI / 360) / view.height;
    view.near = length(EYE) - DEPTH;
    view.far = length(EYE) + DEPTH;
    return view;
}

int main(int, char **argv)
{
    Job job = {argv};
    const Nrrd &file = job.load("-vol", nrrdTypeShort, 3);
    View view = aim_camera(job);
    size_t width = view.width, height = view.height;

    Stopwatch stopwatch;
    const short *samples = upload(static_cast<const short *>(file.data), nrrdElementNumber(&file));
    Pixel *picture = allocate<Pixel>(width * height);
    /* A warp is 8 by 4 rays, which share samples and end together. */
    launch(render, dim3(width, height), dim3(8, 16), picture, samples, describe(file), view);
    stopwatch.print();
    job.save(download(picture, width * height).data(), nrrdTypeFloat, {4, width, height});
}
