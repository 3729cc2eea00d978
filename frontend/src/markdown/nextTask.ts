/** Lets the page take input and draw. */
export const nextTask = () => new Promise<void>((resolve) => setTimeout(resolve));
