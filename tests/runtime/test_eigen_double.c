/* Eigensystems in doubles, in the plain C that CUDA compiles. */
#define VIZ_REAL_BITS 64
#define VIZ_LANES 1
#include "eigen_checks.h"

int main(void)
{
    return run_eigen_checks();
}
