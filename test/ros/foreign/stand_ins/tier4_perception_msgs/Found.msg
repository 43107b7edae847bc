Feature feature
Object object
