/* Eigensystems in floats, across lanes. */
#include "eigen_checks.h"

int main(void)
{
    return run_eigen_checks();
}
