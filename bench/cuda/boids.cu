/* boids.viz, with a thread for each boid. Each step sorts the boids by cell, with atomic counters and a scan.
 * Cells are as wide as a boid sees, so its neighbours lie in nine runs of the sorted array. */
#include "vec3.h"

#ifdef __CUDACC__
#include <cub/device/device_scan.cuh>
#endif

/* The walls keep boids about this near the origin. Any that stray are counted in the outer cells. */
constexpr float REACH = 1.1f;
constexpr float TIME_STEP = 0.02f;
constexpr int BLOCK = 128;

/* Sixteen bytes are one load. */
struct alignas(16) Position {
    Vec3 at;
    int id;
};

struct alignas(16) Velocity {
    Vec3 along;
    int unused;
};

struct Flock {
    Position *positions;
    Velocity *velocities;
};

struct Rules {
    int count, side;
    float sight, personal, cells_per_unit;
};

ANYWHERE float clamp(float low, float high, float x)
{
    return fminf(high, fmaxf(low, x));
}

ANYWHERE int cell_along(const Rules &rules, float x)
{
    return (int)clamp(0, rules.side - 1, (x + REACH) * rules.cells_per_unit);
}

ANYWHERE int cell_of(const Rules &rules, Vec3 p)
{
    return (cell_along(rules, p.z) * rules.side + cell_along(rules, p.y)) * rules.side + cell_along(rules, p.x);
}

ANYWHERE Vec3 steer(const Position *__restrict__ positions, const Velocity *__restrict__ velocities,
                    const int *__restrict__ starts, const Rules &rules, int self)
{
    Position own = positions[self];
    Velocity own_velocity = velocities[self];
    Vec3 centre = {}, heading = {}, avoid = {};
    float weight = 0, sight_squared = rules.sight * rules.sight, falloff = 1 / sight_squared;
    int x = cell_along(rules, own.at.x), y = cell_along(rules, own.at.y), z = cell_along(rules, own.at.z);
    int last = rules.side - 1;
    for (int k = max(z - 1, 0); k <= min(z + 1, last); k++)
        for (int j = max(y - 1, 0); j <= min(y + 1, last); j++) {
            const int *row = starts + (k * rules.side + j) * rules.side;
            for (int other = row[max(x - 1, 0)], end = row[min(x + 1, last) + 1]; other < end; other++) {
                Position position = positions[other];
                Vec3 d = position.at - own.at;
                float square = dot(d, d);
                if (square >= sight_squared || other == self)
                    continue;
                Velocity velocity = velocities[other];
                float w = 1 - square * falloff;
                weight += w;
                centre += w * d;
                heading += w * (velocity.along - own_velocity.along);
                if (square < rules.personal * rules.personal) {
                    float distance = sqrtf(square);
                    avoid += (distance - rules.personal) / (distance + 0.001f) * d;
                }
            }
        }
    Vec3 p = own.at, within = {clamp(-0.95f, 0.95f, p.x), clamp(-0.95f, 0.95f, p.y), clamp(-0.95f, 0.95f, p.z)};
    Vec3 force = 1 / (weight + 1) * (8 * centre + 4 * heading) + 60 * avoid + 40 * (within - p);
    Vec3 velocity = own_velocity.along + TIME_STEP * force;
    float speed = length(velocity);
    return clamp(0.3f, 0.8f, speed) / speed * velocity;
}

__global__ void count_cells(int *counts, int *ranks, const Position *positions, Rules rules)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rules.count)
        ranks[i] = atomicAdd(&counts[cell_of(rules, positions[i].at)], 1);
}

__global__ void place(Flock sorted, Flock flock, const int *starts, const int *ranks, Rules rules)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rules.count)
        return;
    Position position = flock.positions[i];
    int to = starts[cell_of(rules, position.at)] + ranks[i];
    sorted.positions[to] = position;
    sorted.velocities[to] = flock.velocities[i];
}

__global__ void fly(Flock next, const Position *__restrict__ positions, const Velocity *__restrict__ velocities,
                    const int *__restrict__ starts, Rules rules)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rules.count)
        return;
    Position own = positions[i];
    Vec3 velocity = steer(positions, velocities, starts, rules, i);
    next.positions[i] = {own.at + TIME_STEP * velocity, own.id};
    next.velocities[i] = {velocity, 0};
}

__global__ void hatch(Flock flock, const Vec3 *seeds, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    flock.positions[i] = {seeds[i], i};
    flock.velocities[i] = {0.5f * seeds[count + i], 0};
}

static Rules read_rules(const Job &job)
{
    Rules rules;
    rules.count = job.integer("-count");
    rules.sight = job.real("-sight");
    rules.personal = job.real("-personal");
    /* The margin keeps rounding from putting a neighbour two cells away. */
    rules.cells_per_unit = 1 / (1.0001f * rules.sight);
    rules.side = (int)ceilf(2 * REACH * rules.cells_per_unit);
    return rules;
}

int main(int, char **argv)
{
    Job job = {argv};
    Rules rules = read_rules(job);
    size_t count = rules.count;
    const Nrrd &seeds = job.load("-seeds", nrrdTypeFloat, 2);
    if (seeds.axis[0].size != 3 || seeds.axis[1].size < 2 * count)
        fail("The seeds must hold a position and a velocity for each boid");
    int steps = job.integer("-steps"), bounds = rules.side * rules.side * rules.side + 1;

    Stopwatch stopwatch;
    Flock flock = {allocate<Position>(count), allocate<Velocity>(count)};
    Flock sorted = {allocate<Position>(count), allocate<Velocity>(count)};
    int *counts = allocate<int>(bounds), *starts = allocate<int>(bounds), *ranks = allocate<int>(count);
    CubCall scan([=](void *storage, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(storage, bytes, counts, starts, bounds);
    });
    launch(hatch, count, BLOCK, flock, upload(static_cast<const Vec3 *>(seeds.data), 2 * count), rules.count);
    for (int step = 0; step < steps; step++) {
        check(cudaMemsetAsync(counts, 0, bounds * sizeof *counts));
        launch(count_cells, count, BLOCK, counts, ranks, flock.positions, rules);
        scan.run();
        launch(place, count, BLOCK, sorted, flock, starts, ranks, rules);
        launch(fly, count, BLOCK, flock, sorted.positions, sorted.velocities, starts, rules);
    }
    stopwatch.print();

    std::vector<Vec3> result(count);
    for (Position position : download(flock.positions, count))
        result.at(position.id) = position.at;
    job.save(result.data(), nrrdTypeFloat, {3, count});
}
