#ifndef CAF_RANDOM_H
#define CAF_RANDOM_H

/* Picks the number from which this run's unrepeatable seeds derive. Collective over all images. */
void caf_random_agree(void);

#endif
