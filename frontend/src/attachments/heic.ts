/** An iPhone draws no canvas of more pixels than this squared. */
const longestSide = 4096;

export const isHeic = (name: string) => /\.hei[cf]$/i.test(name);

/** A photo as a JPEG, or nothing if this browser cannot read it. */
export async function toJpeg(photo: Blob, name: string) {
  const bitmap = await createImageBitmap(photo).catch(() => undefined);
  if (!bitmap) return undefined;
  const scale = Math.min(1, longestSide / Math.max(bitmap.width, bitmap.height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(bitmap.width * scale);
  canvas.height = Math.ceil(bitmap.height * scale);
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  const jpeg = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.9));
  return jpeg ? new File([jpeg], name.replace(/\.\w+$/, ".jpg"), { type: jpeg.type }) : undefined;
}
