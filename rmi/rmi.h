/* Remote methods as they arrive. */
#ifndef RMI_RMI_H
#define RMI_RMI_H

void rmi_start(void);
void rmi_stop(void);

#endif
