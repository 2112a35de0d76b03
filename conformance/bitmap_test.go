package conformance

var bitmapTypes = []subject{}
