import type { components, operations } from "./schema";

/** Every type of the OpenAPI file, by name. */
export type Schemas = components["schemas"];

/** The query string of an operation, by its id. */
export type QueryOf<Id extends keyof operations> = NonNullable<operations[Id]["parameters"]["query"]>;

export type Batch = Schemas["Batch"];
/** One event of the fleet's stream. */
export type Change = Schemas["FleetChange"];
export type Cluster = Schemas["Cluster"];
export type Destination = Schemas["InstanceDestination"];
export type Environment = Schemas["Environment"];
export type Instance = Schemas["Instance"];
export type InstanceInput = Schemas["NewInstance"];
export type InstanceTest = Schemas["InstanceTest"];
export type Overview = Schemas["Overview"];
export type Plan = Schemas["Plan"];
export type Run = Schemas["ServiceRun"];
export type Service = Schemas["Service"];
export type Session = Schemas["Session"];
export type Source = Schemas["Source"];
export type TokenRight = Schemas["TokenRight"];

export type Right = Session["rights"][number];
export type Status = Service["status"];
/** What identifies a service in a URL. */
export type ServiceKey = Pick<Service, "instance" | "appNamespace" | "name">;
export type ServiceFilter = QueryOf<"get-facets">;
export type ServicesQuery = QueryOf<"list-services">;

/** Some services, or all that match a filter. */
export type ServiceSelection = { services: Service[] } | { filter: ServiceFilter };
