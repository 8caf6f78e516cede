/* Loads and stores across lanes. An idle lane stores nothing, and loads only within an array. Bytes, which also hold
 * bools, and shorts are handled as vints. */
#pragma once
#include "viz/kernel.h"
#include "viz/permutations.h"

/* Each lane's address for a load, kept in memory, where reading them one by one costs less than extracting them. */
typedef struct {
    int64_t lane[VIZ_LANES] VIZ_ALIGNED;
} VizAddresses;

/* Of element `index` from `start` on. Idle lanes get `idle`, so that the loads need no branch. */
VIZ_INLINE void viz_addresses(VizAddresses *out, vlong start, vlong index, int64_t element_bytes, vbool mask,
                              const void *idle)
{
    vlong address = vlong_select(mask, start + index * element_bytes, vlong_splat((intptr_t)idle));
    VIZ_COPY(out->lane, &address, sizeof address);
    VIZ_IN_MEMORY(out->lane);
}

/* A number that no thread writes while the kernel runs. A GPU may then load it early, and keep it in any cache. */
#ifdef __CUDACC__
#define VIZ_READ_ONLY(pointer) __ldg(pointer)
#else
#define VIZ_READ_ONLY(pointer) (*(pointer))
#endif

/* Vectors cannot hold pointers. */
#define VIZ_POINTER(Type, address) ((Type *)(intptr_t)(address))
#define VIZ_ADDRESS(pointer) vlong_splat((intptr_t)(pointer))

/* Any index is safe. */
#define VIZ_PREFETCH(data, index, bytes) \
    __builtin_prefetch(VIZ_POINTER(char, (intptr_t)(data) + (index) * (int64_t)(bytes)))

/* Strands visit their neighbours with scalar loads alone, which run ahead of the vector work. Past a list's end, or in
 * a lane with none, the entry is 0, which viz_query leaves there. */
VIZ_INLINE int64_t viz_listed(const VizSlice *list, int64_t index)
{
    if (VIZ_LANES == 1)
        return index < list->length ? ((const int32_t *)list->data)[index] : 0;
    uint32_t place = (uint32_t)index < (uint32_t)list->length ? (uint32_t)index : (uint32_t)list->length;
    VIZ_IN_REGISTER(place); /* a branch would be mispredicted for each list */
    return ((const int32_t *)list->data)[place];
}

VIZ_INLINE vint vint_listed(const VizSlice *lists, int64_t index)
{
    vint entries = vint_splat(0);
    VIZ_UNROLLED VIZ_ALL_LANES (lane) VIZ_LANE(entries, lane) = (int32_t)viz_listed(&lists[lane], index);
    return entries;
}

/* Of the element of `array` whose number is entry `index` of each lane's list. */
VIZ_INLINE void viz_listed_addresses(VizAddresses *out, const VizSlice *lists, int64_t index, const void *array,
                                     int64_t element_bytes)
{
    VIZ_UNROLLED VIZ_ALL_LANES (lane)
    {
        int64_t number = viz_listed(&lists[lane], index);
        VIZ_IN_REGISTER(number);
        out->lane[lane] = (intptr_t)array + number * element_bytes;
    }
}

/* Stores the lanes of a mask in one instruction, if the CPU has one for a vector of that size. */
VIZ_INLINE bool viz_store_masked(void *to, vbool mask, const void *from, size_t bytes)
{
#if VIZ_HAS_FULL_VECTORS
    vreal value;
    if (bytes != sizeof value)
        return false;
    VIZ_COPY(&value, from, sizeof value);
#if VIZ_CPU_BITS == 512
    VIZ_X86(storeu, 512_mask)((real *)to, value, vbool_bits(mask));
#else
    __asm__("vmaskmov" VIZ_PACKED " %1, %2, %0" : "+m"(*(real(*)[VIZ_LANES])to) : "x"(value), "x"(mask));
#endif
    return true;
#else
    (void)to, (void)mask, (void)from, (void)bytes;
    return false;
#endif
}

/* Stores the lanes of a mask in one instruction if their places follow each other, as those of a compaction do. */
VIZ_INLINE bool viz_store_packed(void *to, vlong index, vbool mask, const void *from)
{
#if VIZ_CAN_PERMUTE
    const unsigned bits = vbool_bits(mask);
    const vbool narrow = VIZ_CONVERT(index, vbool), places = (vbool)vreal_packed((vreal)narrow, bits);
    const vbool is_stored = VIZ_MASK(VIZ_LANE_NUMBERS < __builtin_popcount(bits));
    if (vbool_any((is_stored & VIZ_MASK(places != VIZ_CONVERT(VIZ_LANE_NUMBERS, vbool) + places[0])) |
                  (mask & VIZ_MASK(VIZ_CONVERT(narrow, vlong) != index))))
        return false;
    vreal value;
    VIZ_COPY(&value, from, sizeof value);
    value = vreal_packed(value, bits);
    return viz_store_masked((real *)to + places[0], is_stored, &value, sizeof value);
#else
    return false;
#endif
}

/* Loads numbers of a real's size by two loads and a permutation, if their indices lie together. */
VIZ_INLINE bool viz_load_permuted(void *to, VizSlice from, vint index, vbool mask)
{
#if VIZ_CAN_PERMUTE
    int32_t first;
    if (VIZ_UNLIKELY(!viz_lie_together(index, mask, 0, from.length, &first)))
        return false;
    vreal low, high;
    VIZ_COPY(&low, (const real *)from.data + first, sizeof low);
    VIZ_COPY(&high, (const real *)from.data + first + VIZ_LANES, sizeof high);
    const vreal chosen = vreal_permuted(low, high, index - first);
    VIZ_COPY(to, &chosen, sizeof chosen);
    return true;
#else
    return false;
#endif
}

VIZ_INLINE bool viz_packet_fits(VizSlice sequence, int64_t first)
{
    return first >= 0 && first <= sequence.length - VIZ_LANES;
}

/* `load` and `store` take consecutive numbers, and `load_component` one number of each of consecutive elements, which
 * have at most 4. A load that `fits` in its array reads for idle lanes too. `gather` and `scatter` take number `index *
 * width` for each lane, and so do `read` and `write`, from a start of the lane's own. Of two lanes that write one
 * place, the later wins. `pack` is a scatter whose places mostly follow each other. */
#if VIZ_LANES == 1
/* A lane that is alone is never idle. */
#define VIZ_DEFINE_ACCESS(name, Stored, StoredLanes, Scalar, Lanes) \
    VIZ_INLINE Lanes v##name##_at(const VizAddresses *addresses, int offset) \
    { \
        return VIZ_POINTER(const Stored, addresses->lane[0])[offset]; \
    } \
    VIZ_INLINE Lanes v##name##_gather(const Stored *from, vlong index, int width, vbool mask) \
    { \
        return from[index * width]; \
    } \
    VIZ_INLINE Lanes v##name##_read(vlong start, vlong index, int width, vbool mask) \
    { \
        return VIZ_POINTER(const Stored, start)[index * width]; \
    } \
    VIZ_INLINE Lanes v##name##_load(const Stored *from, bool fits, vbool mask) \
    { \
        return *from; \
    } \
    VIZ_INLINE Lanes v##name##_load_component(const Stored *from, int width, int component, bool fits, vbool mask) \
    { \
        return from[component]; \
    } \
    VIZ_INLINE void v##name##_scatter(Stored *to, vlong index, int width, vbool mask, Lanes value) \
    { \
        to[index * width] = (Stored)value; \
    } \
    VIZ_INLINE void v##name##_write(vlong start, vlong index, int width, vbool mask, Lanes value) \
    { \
        VIZ_POINTER(Stored, start)[index * width] = (Stored)value; \
    } \
    VIZ_INLINE void v##name##_pack(Stored *to, vlong index, int width, vbool mask, Lanes value) \
    { \
        v##name##_scatter(to, index, width, mask, value); \
    } \
    VIZ_INLINE void v##name##_store(Stored *to, vbool mask, Lanes value) \
    { \
        *to = (Stored)value; \
    }
#else
#define VIZ_DEFINE_ACCESS(name, Stored, StoredLanes, Scalar, Lanes) \
    VIZ_INLINE Lanes v##name##_at(const VizAddresses *addresses, int offset) \
    { \
        Lanes value = Lanes##_splat(0); \
        VIZ_UNROLLED VIZ_ALL_LANES (lane) VIZ_LANE(value, lane) = \
            VIZ_POINTER(const Stored, addresses->lane[lane])[offset]; \
        return value; \
    } \
    VIZ_INLINE Lanes v##name##_read(vlong start, vlong index, int width, vbool mask) \
    { \
        VizAddresses addresses; \
        Stored idle = 0; \
        viz_addresses(&addresses, start, index, width *(int64_t)sizeof idle, mask, &idle); \
        return v##name##_at(&addresses, 0); \
    } \
    VIZ_FUNCTION Lanes v##name##_gather(const Stored *from, vlong index, int width, vbool mask) \
    { \
        return v##name##_read(VIZ_ADDRESS(from), index, width, mask); \
    } \
    VIZ_INLINE void v##name##_write(vlong start, vlong index, int width, vbool mask, Lanes value) \
    { \
        VizAddresses addresses; \
        Stored idle; \
        Scalar values[VIZ_LANES] VIZ_ALIGNED; \
        viz_addresses(&addresses, start, index, width *(int64_t)sizeof idle, mask, &idle); \
        VIZ_COPY(values, &value, sizeof values); \
        VIZ_IN_MEMORY(values); \
        VIZ_UNROLLED VIZ_ALL_LANES (lane) * VIZ_POINTER(Stored, addresses.lane[lane]) = (Stored)values[lane]; \
    } \
    VIZ_FUNCTION void v##name##_scatter(Stored *to, vlong index, int width, vbool mask, Lanes value) \
    { \
        v##name##_write(VIZ_ADDRESS(to), index, width, mask, value); \
    } \
    VIZ_FUNCTION void v##name##_pack(Stored *to, vlong index, int width, vbool mask, Lanes value) \
    { \
        if (sizeof(Stored) != sizeof(real) || width != 1 || !viz_store_packed(to, index, mask, &value)) \
            v##name##_write(VIZ_ADDRESS(to), index, width, mask, value); \
    } \
    VIZ_INLINE Lanes v##name##_load(const Stored *from, bool fits, vbool mask) \
    { \
        StoredLanes stored; \
        if (VIZ_UNLIKELY(!fits)) \
            return v##name##_gather(from, vlong_ramp(0), 1, mask); \
        VIZ_COPY(&stored, from, sizeof stored); \
        return VIZ_CONVERT(stored, Lanes); \
    } \
    VIZ_INLINE Lanes v##name##_load_component(const Stored *from, int width, int component, bool fits, vbool mask) \
    { \
        StoredLanes whole[4], stored = {0}; \
        if (VIZ_UNLIKELY(!fits)) \
            return v##name##_gather(from + component, vlong_ramp(0), width, mask); \
        VIZ_UNROLLED for (int part = 0; part < width; part++) \
            VIZ_COPY(&whole[part], from + (size_t)part * VIZ_LANES, sizeof stored); \
        VIZ_UNROLLED VIZ_ALL_LANES (lane) stored[lane] = \
            whole[(lane * width + component) / VIZ_LANES][(lane * width + component) % VIZ_LANES]; \
        return VIZ_CONVERT(stored, Lanes); \
    } \
    VIZ_INLINE void v##name##_store(Stored *to, vbool mask, Lanes value) \
    { \
        StoredLanes stored = VIZ_CONVERT(value, StoredLanes); \
        if (VIZ_LIKELY(vbool_bits(mask) == VIZ_FULL)) \
            VIZ_COPY(to, &stored, sizeof stored); \
        else if (!viz_store_masked(to, mask, &stored, sizeof stored)) \
            v##name##_scatter(to, vlong_ramp(0), 1, mask, value); \
    }
#endif

VIZ_DEFINE_ACCESS(real, real, vreal, real, vreal)
VIZ_DEFINE_ACCESS(int, int32_t, vint, int32_t, vint)
VIZ_DEFINE_ACCESS(long, int64_t, vlong, int64_t, vlong)
VIZ_DEFINE_ACCESS(byte, uint8_t, vbyte, int32_t, vint)
VIZ_DEFINE_ACCESS(short, int16_t, vshort, int32_t, vint)

/* A gather from a sequence of scalars, at indices that mostly lie together. */
#define VIZ_DEFINE_NEARBY(name, Scalar) \
    VIZ_INLINE v##name v##name##_nearby(VizSlice from, vint index, vbool mask) \
    { \
        v##name numbers; \
        if (sizeof(Scalar) != sizeof(real) || !viz_load_permuted(&numbers, from, index, mask)) \
            return v##name##_gather((const Scalar *)from.data, VIZ_CONVERT(index, vlong), 1, mask); \
        return numbers; \
    }

VIZ_DEFINE_NEARBY(real, real)
VIZ_DEFINE_NEARBY(int, int32_t)
VIZ_DEFINE_NEARBY(long, int64_t)

/* A result too large for the caches is stored past them, which saves first reading the memory that it replaces. */
#if VIZ_HAS_FULL_VECTORS
VIZ_INLINE void vreal_stream(real *to, vbool mask, vreal value, bool streams)
{
    if (streams && (uintptr_t)to % sizeof value == 0 && vbool_bits(mask) == VIZ_FULL)
        __asm__("vmovnt" VIZ_PACKED " %1, %0" : "=m"(*(vreal *)to) : VIZ_REGISTER(value));
    else
        vreal_store(to, mask, value);
}

VIZ_INLINE void viz_end_streaming(bool streams)
{
    if (streams)
        __asm__ volatile("sfence" ::: "memory");
}
#else
#define vreal_stream(to, mask, value, streams) vreal_store(to, mask, value)
#define viz_end_streaming(streams) (void)(streams)
#endif

/* A VizSlice for each lane. */
typedef struct {
    vlong data;
    vint length, growable;
} vseq;

VIZ_INLINE vseq vseq_splat(VizSlice slice)
{
    vseq all = {VIZ_ADDRESS(slice.data), vint_splat(slice.length), vint_splat(slice.growable)};
    return all;
}

VIZ_INLINE vseq vseq_select(vbool mask, vseq a, vseq b)
{
    vseq chosen = {vlong_select(mask, a.data, b.data), vint_select(mask, a.length, b.length),
                   vint_select(mask, a.growable, b.growable)};
    return chosen;
}

/* The runtime takes and gives slices one lane at a time. */
VIZ_PACKET_FUNCTION void vseq_unpack(vseq sequences, VizSlice *slices)
{
    VIZ_ALL_LANES (lane) {
        slices[lane].data = VIZ_POINTER(void, VIZ_LANE(sequences.data, lane));
        slices[lane].length = VIZ_LANE(sequences.length, lane);
        slices[lane].growable = VIZ_LANE(sequences.growable, lane);
    }
}

VIZ_PACKET_FUNCTION vseq vseq_pack(const VizSlice *slices)
{
    vseq sequences = vseq_splat(slices[0]);
    VIZ_UNROLLED VIZ_ALL_LANES (lane)
    {
        VIZ_LANE(sequences.data, lane) = (intptr_t)slices[lane].data;
        VIZ_LANE(sequences.length, lane) = slices[lane].length;
        VIZ_LANE(sequences.growable, lane) = slices[lane].growable;
    }
    return sequences;
}
