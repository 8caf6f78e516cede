/* Vectors of three floats, for the host and the device. */
#pragma once

#include "device.h"

#include <math.h>

#define ANYWHERE __host__ __device__ inline

struct Vec3 {
    float x, y, z;
};

ANYWHERE Vec3 operator+(Vec3 a, Vec3 b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

ANYWHERE Vec3 operator-(Vec3 a, Vec3 b)
{
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

ANYWHERE Vec3 operator*(float scale, Vec3 a)
{
    return {scale * a.x, scale * a.y, scale * a.z};
}

ANYWHERE void operator+=(Vec3 &a, Vec3 b)
{
    a = a + b;
}

ANYWHERE float dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

ANYWHERE Vec3 cross(Vec3 a, Vec3 b)
{
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

ANYWHERE float length(Vec3 a)
{
    return sqrtf(dot(a, a));
}

ANYWHERE Vec3 normalize(Vec3 a)
{
    return 1 / length(a) * a;
}
