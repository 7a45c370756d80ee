import { Fact } from "./Facts";

export function ImagesFact({ images }: { images: string[] }) {
  return (
    <Fact name="Images">
      {images.length > 0 &&
        images.map((image) => (
          <p key={image} className="mono">
            {image}
          </p>
        ))}
    </Fact>
  );
}
